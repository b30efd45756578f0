// RSA and RSA-PSS keys, whose material is their CRT values in RsaShares.
#pragma once

#include "vault/algorithms/algorithm.h"

namespace pxc::vault {

extern const Algorithm kRsaAlgorithm;

constexpr int kMinRsaBits = 1024;
constexpr int kMaxRsaBits = 8 * PXC_VAULT_MAX_SIGNATURE;

KeyBinding rsaBinding(pxc_vault_key_type type, uint32_t materialSize, uint32_t publicExponent);
// Throws PXC_ERROR_KEY_SIZE unless the key is to have 1,024 to 4,096 bits.
ClearKey generateRsa(uint32_t bits);

// Returns null if OpenSSL refuses the numbers.
OpenSslKey rsaKeyFrom(std::initializer_list<std::pair<const char*, const BIGNUM*>> numbers);
// The key must have passed its checks. Throws PXC_ERROR_UNSUPPORTED if a prime is too large.
Secret rsaMaterialOf(const EVP_PKEY* key);
// Returns null unless the shares are those of one key.
OpenSslKey rsaKeyOf(ByteView material, uint32_t publicExponent);
// The key for implicit rejection: the SHA-256 of d, or the low 256 bits of d mod (p - 1) if the material
// lacks that.
ByteView rejectionKeyOf(ByteView material);

}  // namespace pxc::vault
