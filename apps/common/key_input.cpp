#include "apps/common/key_input.h"

#include "age/host/identities.h"
#include "apps/common/keys.h"
#include "apps/common/secret_input.h"
#include "base/key_file/contents.h"
#include "vault/client/identity.h"

namespace pxc::app {

bool namesKeyFile(const std::string& path) { return !vault::namesVaultKey(path); }

Secret readKeysOrIdentities(const std::string& path) {
  try {
    Secret contents = contentsOfKeyFile(path);
    const std::optional<Bytes> locked = age::encryptedIdentityFile(contents.view());
    if (!locked) return contents;
    const auto ask = passphraseFrom(std::nullopt, {"The passphrase of " + path, false, nullptr});
    return usingKeyFile([&] { return age::decryptIdentityText(*locked, ask); });
  } catch (const UnreadableKeyFile& error) {
    failUnreadableKey(error.what());
  }
}

}  // namespace pxc::app
