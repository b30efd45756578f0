// Finds the key of a sealed file in a key file.
#pragma once

#include "api/owners.h"
#include "base/key_file/key_file.h"

namespace pxc::player {

// Tries the key with the preamble's id first, and then the file's other keys.
ReceiverHandle receiverFor(pxc_engine* engine, const KeyFile& file, ByteView keyId, ByteView preamble);

}  // namespace pxc::player
