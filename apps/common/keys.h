// Helpers with which the programs load keys into engines.
#pragma once

#include "api/owners.h"
#include "base/key_file/key_file.h"

namespace pxc::app {

[[noreturn]] void failUnreadableKey(std::string_view reason);
// Reads the file that --key names, and adds a hint to the error if it is unreadable.
KeyFile readKeyFile(const std::string& path);

// If the file has several keys, this tells the user which one is used.
const NamedKey& firstKey(const KeyFile& file);

// Prints the engine's warning, and the devices that were passed over, if there are any.
EngineHandle withWarning(EngineHandle engine);

}  // namespace pxc::app
