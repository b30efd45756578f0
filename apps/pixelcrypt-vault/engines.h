// The engine that --engine names.
#pragma once

#include "apps/pixelcrypt-vault/commands.h"
#include "vault/engine/engine.h"

namespace pxc::vault {

std::unique_ptr<VaultEngine> startEngine(const CommandOptions& options, const VaultKeys& keys);

}  // namespace pxc::vault
