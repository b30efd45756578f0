// Work whose traces must not stay in this process's heap, stack or registers.
#pragma once

#include <functional>

#include "base/secret.h"

namespace pxc::vault {

// Runs it in a forked child, and gives the master key that it returns, or throws its Error.
Secret masterKeyMadeApart(const std::function<Secret()>& work);

}  // namespace pxc::vault
