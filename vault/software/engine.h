// The vault's operations on OpenSSL. Its keys are in host memory, so it protects nothing.
#pragma once

#include <memory>

#include "core/bytes.h"
#include "core/vault_engine.h"

namespace pxc::vault {

// Keeps its own copy of the keys.
std::unique_ptr<VaultEngine> startSoftwareEngine(const VaultKeys& keys);

}  // namespace pxc::vault
