// What the viewer shows a server: the shared key, or age identities once the server has shown its own key.
#pragma once

#include "age/identity_file.h"
#include "apps/pixelcrypt-remote/commands.h"
#include "apps/pixelcrypt-remote/link/login.h"

namespace pxc::remote {

class Credentials : public NonCopyable {
 public:
  // It may ask for a passphrase.
  explicit Credentials(const ViewOptions& options);

  const Tls& tls() const { return *tls_; }
  // There are none with the shared key.
  const std::vector<age::Recipient>& recipients() const { return recipients_; }
  std::optional<age::FileKey> fileKeyOf(const age::Input& input) const;

 private:
  void takeIdentities(ByteView contents);

  std::optional<Tls> tls_;
  std::optional<age::IdentityFile> identities_;
  std::shared_ptr<const age::HeldIdentity> holder_;
  std::vector<age::Recipient> recipients_;
};

}  // namespace pxc::remote
