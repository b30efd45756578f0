#include "vault/modules/common/hashes.h"

#include <openssl/core_names.h>
#include <openssl/kdf.h>

#include "base/error.h"
#include "vault/modules/common/check.h"

namespace pxc::plugin {
namespace {

using Digest = Owned<EVP_MD, EVP_MD_free>;

Digest fetchDigest(OSSL_LIB_CTX* library, const std::string& name) {
  Digest digest(EVP_MD_fetch(library, name.c_str(), nullptr));
  if (!digest) fail(PXC_ERROR_UNSUPPORTED, "OpenSSL has no hash '{}'; use SHA-256, SHA-384 or SHA-512", name);
  return digest;
}

}  // namespace

pxc_vault_hash hashNamed(OSSL_LIB_CTX* library, const std::string& name) {
  if (name.empty()) return PXC_VAULT_NO_HASH;
  const Digest digest = fetchDigest(library, name);
  for (const vault::KnownHash& known : vault::kKnownHashes) {
    if (EVP_MD_is_a(digest.get(), known.name) == 1) return known.id;
  }
  fail(PXC_ERROR_UNSUPPORTED, "the vault has no hash '{}'; use SHA-256, SHA-384 or SHA-512", name);
}

void deriveX963(OSSL_LIB_CTX* library, const std::string& hash, ByteView secret, ByteView sharedInfo,
                MutableBytes key) {
  const Owned<EVP_KDF, EVP_KDF_free> method(EVP_KDF_fetch(library, OSSL_KDF_NAME_X963KDF, nullptr));
  const Owned<EVP_KDF_CTX, EVP_KDF_CTX_free> context(EVP_KDF_CTX_new(method.get()));
  const auto octets = [](const char* name, ByteView bytes) {
    return OSSL_PARAM_construct_octet_string(name, const_cast<uint8_t*>(bytes.data()), bytes.size());
  };
  const std::array inputs = {
      OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, const_cast<char*>(hash.c_str()), 0),
      octets(OSSL_KDF_PARAM_KEY, secret), octets(OSSL_KDF_PARAM_INFO, sharedInfo),
      OSSL_PARAM_construct_end()};
  requireOpenSsl(context && EVP_KDF_derive(context.get(), key.data(), key.size(), inputs.data()) == 1,
                 "derive a key");
}

Hasher::Hasher(OSSL_LIB_CTX* library, const std::string& name) {
  requireOpenSsl(
      context_ && EVP_DigestInit_ex2(context_.get(), fetchDigest(library, name).get(), nullptr) == 1,
      "start a hash");
}

Hasher::Hasher(const Hasher& other) {
  requireOpenSsl(context_ && EVP_MD_CTX_copy_ex(context_.get(), other.context_.get()) == 1, "copy a hash");
}

bool Hasher::isA(const std::string& name) const {
  return EVP_MD_is_a(EVP_MD_CTX_get0_md(context_.get()), name.c_str()) == 1;
}

void Hasher::update(ByteView piece) {
  requireOpenSsl(EVP_DigestUpdate(context_.get(), piece.data(), piece.size()) == 1, "hash a message");
}

Bytes Hasher::finish() {
  Bytes digest(EVP_MAX_MD_SIZE);
  unsigned size = 0;
  requireOpenSsl(EVP_DigestFinal_ex(context_.get(), digest.data(), &size) == 1, "finish a hash");
  digest.resize(size);
  return digest;
}

}  // namespace pxc::plugin
