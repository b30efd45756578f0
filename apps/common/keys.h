// From key files to engines, for the programs.
#pragma once

#include "api/owners.h"
#include "base/key_file/key_file.h"

namespace pxc::app {

// Says which it is, if the file has several.
const NamedKey& firstKey(const KeyFile& file);

// Passes on the engine's warning, and the devices that it passed over, if there are any.
EngineHandle withWarning(EngineHandle engine);

// Tries the key with the preamble's id, and then the file's others.
ReceiverHandle receiverFor(pxc_engine* engine, const KeyFile& file, ByteView keyId, ByteView preamble);

}  // namespace pxc::app
