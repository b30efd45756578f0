#include "vault/plugin/hashes.h"

#include <array>

#include "core/error.h"

namespace pxc::plugin {
namespace {

using Digest = Owned<EVP_MD, EVP_MD_free>;

struct KnownHash {
  pxc_vault_hash hash;
  const char* name;
  size_t size;
};

constexpr std::array<KnownHash, 5> kKnownHashes = {{{PXC_VAULT_SHA1, "SHA1", 20},
                                                    {PXC_VAULT_SHA224, "SHA224", 28},
                                                    {PXC_VAULT_SHA256, "SHA256", 32},
                                                    {PXC_VAULT_SHA384, "SHA384", 48},
                                                    {PXC_VAULT_SHA512, "SHA512", 64}}};

const KnownHash& factsOf(pxc_vault_hash hash) { return kKnownHashes.at(hash - PXC_VAULT_SHA1); }

Digest fetchDigest(OSSL_LIB_CTX* library, const std::string& name) {
  Digest digest(EVP_MD_fetch(library, name.c_str(), nullptr));
  if (!digest) fail(PXC_ERROR_UNSUPPORTED, "OpenSSL has no hash '{}'; use SHA-256, SHA-384 or SHA-512", name);
  return digest;
}

}  // namespace

void checkOpenSsl(bool succeeded, const char* action) {
  if (!succeeded) fail(PXC_ERROR_INTERNAL, "OpenSSL could not {}", action);
}

pxc_vault_hash hashNamed(OSSL_LIB_CTX* library, const std::string& name) {
  if (name.empty()) return PXC_VAULT_NO_HASH;
  const Digest digest = fetchDigest(library, name);
  for (const KnownHash& known : kKnownHashes) {
    if (EVP_MD_is_a(digest.get(), known.name) == 1) return known.hash;
  }
  fail(PXC_ERROR_UNSUPPORTED, "the vault has no hash '{}'; use SHA-256, SHA-384 or SHA-512", name);
}

const char* nameOf(pxc_vault_hash hash) { return factsOf(hash).name; }
size_t sizeOf(pxc_vault_hash hash) { return factsOf(hash).size; }

Hasher::Hasher(OSSL_LIB_CTX* library, const std::string& name) {
  checkOpenSsl(context_ && EVP_DigestInit_ex2(context_.get(), fetchDigest(library, name).get(), nullptr) == 1,
               "start a hash");
}

Hasher::Hasher(const Hasher& other) {
  checkOpenSsl(context_ && EVP_MD_CTX_copy_ex(context_.get(), other.context_.get()) == 1, "copy a hash");
}

bool Hasher::isA(const std::string& name) const {
  return EVP_MD_is_a(EVP_MD_CTX_get0_md(context_.get()), name.c_str()) == 1;
}

void Hasher::update(ByteView piece) {
  checkOpenSsl(EVP_DigestUpdate(context_.get(), piece.data(), piece.size()) == 1, "hash a message");
}

Bytes Hasher::finish() {
  Bytes digest(EVP_MAX_MD_SIZE);
  unsigned size = 0;
  checkOpenSsl(EVP_DigestFinal_ex(context_.get(), digest.data(), &size) == 1, "finish a hash");
  digest.resize(size);
  return digest;
}

}  // namespace pxc::plugin
