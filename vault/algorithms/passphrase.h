#pragma once

#include <functional>

#include "base/secret.h"

namespace pxc::vault {

// A source is called at most once, and only if a passphrase is needed. It returns the passphrase with no line
// ending, or throws.
using PassphraseSource = std::function<Secret()>;

}  // namespace pxc::vault
