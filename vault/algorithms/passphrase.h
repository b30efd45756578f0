#pragma once

#include <functional>

#include "base/secret.h"

namespace pxc::vault {

// Called at most once, and only if a passphrase is needed. It gives the passphrase with no line ending, or
// throws.
using PassphraseSource = std::function<Secret()>;

}  // namespace pxc::vault
