// Owning types and helpers for the OpenSSL objects that keys are made of.
#pragma once

#include <openssl/bn.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>

#include <optional>
#include <string>

#include "base/bytes.h"
#include "base/owned.h"

namespace pxc::vault {

using OpenSslKey = Owned<EVP_PKEY, EVP_PKEY_free>;
using OpenSslKeyContext = Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free>;
using BigNumber = Owned<BIGNUM, BN_clear_free>;
using BigNumberScratch = Owned<BN_CTX, BN_CTX_free>;
using FieldList = Owned<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free>;

// Returns a zero that is flagged so that OpenSSL works on it in constant time and wipes its copies.
BigNumber secretNumber();
// These two return nothing if the key has no such parameter.
BigNumber numberOf(const EVP_PKEY* key, const char* name);
std::optional<std::string> textOfKey(const EVP_PKEY* key, const char* name);

OpenSslKeyContext contextFor(EVP_PKEY* key);
// Returns null if OpenSSL refuses the fields.
OpenSslKey keyFromFields(const char* type, int parts, const FieldList& list);
// Returns the SubjectPublicKeyInfo in DER.
Bytes publicKeyOf(const EVP_PKEY* key);

}  // namespace pxc::vault
