// PEM as it comes out of editors, mail and configuration files. OpenSSL's reader refuses indented lines, and
// a key that follows a certificate with no line break between.
#pragma once

#include <string_view>

#include "base/secret.h"
#include "vault/algorithms/passphrase.h"

namespace pxc::vault {

struct PemBlock {
  std::string_view label;
  std::string_view rest;  // the file's text after the BEGIN line

  // Whether the block has traditional PEM encryption headers. Encrypted PKCS#8 has none.
  bool isEncrypted() const;
  // Returns the block's DER. Throws PXC_ERROR_FORMAT, or what failDecryption() does.
  Secret contents(const PassphraseSource& passphrase) const;
};

std::vector<PemBlock> pemBlocksIn(ByteView file);

// Call this after OpenSSL has failed to decrypt a key. Throws PXC_ERROR_UNSUPPORTED if OpenSSL lacks the
// cipher, and otherwise PXC_ERROR_WRONG_KEY.
[[noreturn]] void failDecryption();

}  // namespace pxc::vault
