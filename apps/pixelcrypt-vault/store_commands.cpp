#include "apps/common/terminal.h"
#include "apps/pixelcrypt-vault/commands.h"
#include "apps/pixelcrypt-vault/secret_input.h"
#include "vault/store/store.h"

namespace pxc::vault {

void initCommand(const CommandOptions& options) {
  createStore(options.store,
              passphraseFrom(options.passphraseFile, {"A passphrase for the new store", true}));
  app::say(fmt::format("made {}; its keys cannot be recovered without the passphrase", options.store));
}

void passwdCommand(const CommandOptions& options) {
  if (options.passphraseFile == "-" && options.newPassphraseFile == "-")
    fail(PXC_ERROR_ARGUMENT, "standard input can give only one passphrase; give the other as <(COMMAND)");
  changePassphrase(
      options.store, passphraseFrom(options.passphraseFile, {"The current passphrase"}),
      passphraseFrom(options.newPassphraseFile, {"The new passphrase", true, "--new-passphrase-file"}));
  app::say("changed the passphrase; earlier copies of the store still open with the old one");
}

}  // namespace pxc::vault
