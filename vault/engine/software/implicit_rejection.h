// RSAES-PKCS1-v1_5 decoding with implicit rejection, as in the CFRG's draft-irtf-cfrg-rsa-guidance. OpenSSL
// has it only from 3.2 on, and only for a key whose original d it holds.
#pragma once

#include "base/bytes.h"

namespace pxc::vault {

// The ciphertext and the encoded message are as long as the modulus. The latter becomes the message, or the
// synthetic one, padded in front with zeros. Returns that message's size.
uint32_t decodePkcs1(ByteView exponentHash, ByteView ciphertext, MutableBytes encoded);

}  // namespace pxc::vault
