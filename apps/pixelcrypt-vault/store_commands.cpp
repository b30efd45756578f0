#include "apps/common/secret_input.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt-vault/engines.h"
#include "apps/pixelcrypt-vault/hardening.h"
#include "vault/store/rotation.h"
#include "vault/store/store.h"

namespace pxc::vault {

void initCommand(const CommandOptions& options) {
  createStore(options.store,
              app::passphraseFrom(options.passphraseFile, {"A passphrase for the new store", true}));
  app::say(fmt::format("made {}; its keys cannot be recovered without the passphrase", options.store));
}

void passwdCommand(const CommandOptions& options) {
  if (options.passphraseFile == "-" && options.newPassphraseFile == "-")
    fail(PXC_ERROR_ARGUMENT, "standard input can give only one passphrase; give the other as <(COMMAND)");
  refuseCudaTools();
  changePassphrase(
      options.store, app::passphraseFrom(options.passphraseFile, {"The current passphrase"}),
      app::passphraseFrom(options.newPassphraseFile, {"The new passphrase", true, "--new-passphrase-file"}),
      [&](const VaultKeys& keys) { return startEngine(options, keys); });
  app::say(
      "changed the passphrase and the master key; an earlier copy of the store still opens with the old "
      "passphrase, and has the keys that it had");
}

}  // namespace pxc::vault
