// Changes the passphrase, and rotates the master key with it.
#pragma once

#include "vault/algorithms/passphrase.h"
#include "vault/engine/engine.h"

namespace pxc::vault {

using EngineStarter = std::function<std::unique_ptr<VaultEngine>(const VaultKeys&)>;

// The engine rewraps the keys, which keep their ids; it is not started for an empty store. The next
// passphrase is asked for only after that. The change is atomic: however it ends, the store is either the old
// one or the new.
void changePassphrase(const std::string& path, const PassphraseSource& current, const PassphraseSource& next,
                      const EngineStarter& startEngine);

}  // namespace pxc::vault
