// Making identities, and opening an identity file that is under a passphrase.
#pragma once

#include <functional>

#include "age/identity_file.h"

namespace pxc::age {

struct NewIdentity {
  Secret fileText;
  Recipient recipient;
};

NewIdentity generateIdentity();

// Takes what encryptedIdentityFile returned, and decrypts it straight into locked memory. It asks for the
// passphrase once the header has been found sound.
Secret decryptIdentityText(ByteView file, const std::function<Secret()>& askPassphrase);
IdentityFile decryptIdentityFile(ByteView file, const std::function<Secret()>& askPassphrase);

}  // namespace pxc::age
