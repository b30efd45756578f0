// OpenSSL's own answers for the vault's operations on raw keys.
#pragma once

#include <string>

#include "base/bytes.h"

namespace pxc::test {

// The type is "ED25519" or "X25519".
Bytes rawPublicKeyOf(const char* type, ByteView privateKey);
Bytes ed25519ByOpenSsl(ByteView privateKey, ByteView message);
// The x of the product of two scalars and the generator of P-256 or P-384.
Bytes ecdhByOpenSsl(ByteView scalar, ByteView otherScalar);
// The ciphertext, and then the tag.
Bytes gcmByOpenSsl(ByteView key, ByteView nonce, ByteView associated, Bytes text);
Bytes keyWrapByOpenSsl(ByteView key, ByteView text, bool pads);

}  // namespace pxc::test
