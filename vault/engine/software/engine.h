// The vault's operations on OpenSSL. Its keys are in host memory, so it protects nothing.
#pragma once

#include <memory>

#include "base/bytes.h"
#include "vault/engine/engine.h"

namespace pxc::vault {

// Keeps its own copy of the keys.
std::unique_ptr<VaultEngine> startSoftwareEngine(const VaultKeys& keys);

}  // namespace pxc::vault
