// Between an RSA key and its shares.
#pragma once

#include "base/secret.h"
#include "vault/algorithms/openssl.h"
#include "vault/protocol/key.h"

namespace pxc::vault {

// Of a key that has passed its checks. Throws PXC_ERROR_UNSUPPORTED if a prime is too large.
Secret rsaMaterialOf(const EVP_PKEY* key);
// Null unless the shares are those of one key.
OpenSslKey rsaKeyOf(ByteView material, uint32_t publicExponent);
// What keys implicit rejection: the SHA-256 of d, or the low 256 bits of d mod (p - 1) if the key lacks that.
ByteView rejectionKeyOf(ByteView material);

}  // namespace pxc::vault
