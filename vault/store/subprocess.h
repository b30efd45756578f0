// Runs work whose traces must not stay in this process's heap, stack or registers.
#pragma once

#include <functional>

#include "base/secret.h"

namespace pxc::vault {

// Runs `work` in a forked child, and returns the master key that it returns, or throws its Error.
Secret deriveMasterKeyInSubprocess(const std::function<Secret()>& work);

}  // namespace pxc::vault
