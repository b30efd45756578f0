// Owners of the OpenSSL objects that keys are made of.
#pragma once

#include <openssl/bn.h>
#include <openssl/evp.h>

#include <initializer_list>

#include "base/bytes.h"
#include "base/owned.h"

namespace pxc::vault {

using OpenSslKey = Owned<EVP_PKEY, EVP_PKEY_free>;
using OpenSslKeyContext = Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free>;
using BigNumber = Owned<BIGNUM, BN_clear_free>;
using BigNumberScratch = Owned<BN_CTX, BN_CTX_free>;

// Zero, and marked so that OpenSSL works on it in constant time and wipes its copies.
BigNumber secretNumber();
// Null if the key has no such number.
BigNumber numberOf(const EVP_PKEY* key, const char* name);

OpenSslKeyContext contextFor(EVP_PKEY* key);
// Null if OpenSSL refuses the numbers.
OpenSslKey rsaKeyFrom(std::initializer_list<std::pair<const char*, const BIGNUM*>> numbers);
OpenSslKey p256KeyFromScalar(ByteView scalar);
OpenSslKey p256KeyFromPoint(std::span<const uint8_t, 64> point);

// SubjectPublicKeyInfo in DER.
Bytes publicKeyOf(const EVP_PKEY* key);
// The scalar, and x and y, big-endian.
void exportP256(const EVP_PKEY* key, std::span<uint8_t, 32> scalar, std::span<uint8_t, 64> point);

}  // namespace pxc::vault
