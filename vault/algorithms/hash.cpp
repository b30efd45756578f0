#include "vault/algorithms/hash.h"

#include <openssl/sha.h>
#include <openssl/x509.h>

#include <array>

#include "base/host_crypto.h"
#include "vault/algorithms/openssl.h"

namespace pxc::vault {
namespace {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

template <typename State, auto Begin, auto Update, auto Finish>
void digestOnStack(std::initializer_list<ByteView> parts, uint8_t* to) {
  State state;
  Begin(&state);
  for (const ByteView part : parts) Update(&state, part.data(), part.size());
  Finish(to, &state);
}

Bytes digestInfoPrefixOf(int nid, int digestSize) {
  const Owned<X509_SIG, X509_SIG_free> info(allocated(X509_SIG_new()));
  X509_ALGOR* algorithm = nullptr;
  ASN1_OCTET_STRING* digest = nullptr;
  X509_SIG_getm(info.get(), &algorithm, &digest);
  checkOpenSsl(X509_ALGOR_set0(algorithm, OBJ_nid2obj(nid), V_ASN1_NULL, nullptr), "name a hash");
  checkOpenSsl(ASN1_OCTET_STRING_set(digest, Bytes(digestSize).data(), digestSize), "hold a digest");
  Bytes encoded(2 * kMaxDigestSize);
  uint8_t* end = encoded.data();
  checkOpenSsl(i2d_X509_SIG(info.get(), &end) > 0 ? 1 : 0, "encode a DigestInfo");
  encoded.resize(end - encoded.data() - digestSize);
  return encoded;
}

PaddingHash describeHash(pxc_vault_hash id, decltype(PaddingHash::digest) digest) {
  const KnownHash& known = knownHash(id);
  // The method is never freed, since OpenSSL may be cleaned up before a destructor could free it.
  const EVP_MD* method = allocated(EVP_MD_fetch(nullptr, known.name, nullptr));
  return {id, known.size, digestInfoPrefixOf(EVP_MD_get_type(method), static_cast<int>(known.size)), method,
          digest};
}

const std::array<PaddingHash, kKnownHashes.size()>& paddingHashes() {
  static const std::array hashes = {
      describeHash(PXC_VAULT_SHA1, digestOnStack<SHA_CTX, SHA1_Init, SHA1_Update, SHA1_Final>),
      describeHash(PXC_VAULT_SHA224, digestOnStack<SHA256_CTX, SHA224_Init, SHA224_Update, SHA224_Final>),
      describeHash(PXC_VAULT_SHA256, digestOnStack<SHA256_CTX, SHA256_Init, SHA256_Update, SHA256_Final>),
      describeHash(PXC_VAULT_SHA384, digestOnStack<SHA512_CTX, SHA384_Init, SHA384_Update, SHA384_Final>),
      describeHash(PXC_VAULT_SHA512, digestOnStack<SHA512_CTX, SHA512_Init, SHA512_Update, SHA512_Final>)};
  return hashes;
}

#pragma GCC diagnostic pop

}  // namespace

const PaddingHash* paddingHash(uint32_t number) {
  for (const PaddingHash& hash : paddingHashes()) {
    if (hash.id == number) return &hash;
  }
  return nullptr;
}

const PaddingHash* paddingHashNamed(const char* name) {
  for (const PaddingHash& hash : paddingHashes()) {
    if (EVP_MD_is_a(hash.method, name) == 1) return &hash;
  }
  return nullptr;
}

}  // namespace pxc::vault
