// The keys that a user gives for a protected file.
#pragma once

#include <variant>

#include "age/held_identity.h"
#include "age/identity_file.h"
#include "api/receiver.h"
#include "base/key_file/key_file.h"
#include "media/sealed_file.h"

namespace pxc::player {

// A key file or an age identity file, in locked memory, or an identity in the vault.
class UserKeys {
 public:
  UserKeys(KeyFile file) : file_(std::move(file)) {}  // NOLINT(google-explicit-constructor)
  explicit UserKeys(std::shared_ptr<const age::HeldIdentity> holder) : file_(std::move(holder)) {}
  // Throws PXC_ERROR_WRONG_KEY if the contents are neither, or are under a passphrase.
  static UserKeys parse(ByteView contents);

  // Finds a sealed file's base key on the engine, and so authenticates its preamble. It uses up the keys, and
  // wipes them.
  api::OnEngine<Key> open(pxc_engine* engine, const media::SealedReader& reader) &&;
  // Throws PXC_ERROR_WRONG_KEY for identities.
  KeyFile forCommonEncryption() &&;

 private:
  explicit UserKeys(age::IdentityFile file) : file_(std::move(file)) {}

  std::variant<KeyFile, age::IdentityFile, std::shared_ptr<const age::HeldIdentity>> file_;
};

}  // namespace pxc::player
