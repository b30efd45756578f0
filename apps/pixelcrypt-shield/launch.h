// Replaces this process with the command, with the shield's library preloaded. So the exit status and signals
// are the command's own.
#pragma once

#include <string>
#include <vector>

#include "shield/common/settings.h"

namespace pxc::shield {

[[noreturn]] void launch(const Settings& settings, std::vector<std::string> command);

}  // namespace pxc::shield
