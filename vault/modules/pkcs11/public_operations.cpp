#include "vault/modules/pkcs11/public_operations.h"

#include <openssl/err.h>
#include <openssl/rsa.h>

#include "vault/algorithms/padding.h"
#include "vault/modules/common/check.h"
#include "vault/modules/pkcs11/mechanisms.h"

namespace pxc::pkcs11 {
namespace {

// A failure here is a result, and must not stay in the program's error queue.
struct ErrorMark : NonCopyable {
  ErrorMark() { ERR_set_mark(); }
  ~ErrorMark() override { ERR_pop_to_mark(); }
};

vault::OpenSslKeyContext contextOf(const vault::KeyDescription& key, int (*start)(EVP_PKEY_CTX*)) {
  vault::OpenSslKeyContext context = vault::contextFor(plugin::publicKeyOf(nullptr, key.publicKey).get());
  plugin::requireOpenSsl(start(context.get()) == 1, "use a public key");
  return context;
}

const EVP_MD* methodOf(pxc_vault_hash hash) { return EVP_get_digestbyname(vault::knownHash(hash).name); }

void requireAccepted(int result) { require(result > 0, CKR_MECHANISM_PARAM_INVALID); }

Bytes ecdsaInDer(ByteView raw) {
  Bytes der(vault::kMaxEcdsaDerSize);
  der.resize(vault::encodeEcdsaDer(raw, MutableBytes(der).first<vault::kMaxEcdsaDerSize>()));
  return der;
}

}  // namespace

Verification::Verification(const CK_MECHANISM& request, const vault::KeyDescription& key)
    : SignedMessage(request, key) {
  if (signing().scheme == PXC_VAULT_EDDSA) edwardsKey_ = plugin::publicKeyOf(nullptr, key.publicKey);
  if (edwardsKey_ || isMac()) return;
  context_ = contextOf(key, EVP_PKEY_verify_init);
  const ErrorMark mark;
  const bool isPss = signing().scheme == PXC_VAULT_RSA_PSS_SIGNATURE;
  if (isPss) requireAccepted(EVP_PKEY_CTX_set_rsa_padding(context_.get(), RSA_PKCS1_PSS_PADDING));
  if (signing().hash != PXC_VAULT_NO_HASH)
    requireAccepted(EVP_PKEY_CTX_set_signature_md(context_.get(), methodOf(signing().hash)));
  if (!isPss) return;
  requireAccepted(EVP_PKEY_CTX_set_rsa_mgf1_md(context_.get(), methodOf(signing().mgf1_hash)));
  requireAccepted(EVP_PKEY_CTX_set_rsa_pss_saltlen(context_.get(), signing().salt_size));
}

void Verification::finish(const plugin::Keyring& keyring, ByteView lastPart, ByteView signature) {
  const ErrorMark mark;
  update(lastPart);
  require(signature.size() == signatureSize(), CKR_SIGNATURE_LEN_RANGE);
  require(isRight(keyring, signature), CKR_SIGNATURE_INVALID);
}

bool Verification::isRight(const plugin::Keyring& keyring, ByteView signature) {
  if (isMac()) {
    std::array<uint8_t, kHmacSize> mac{};
    signInVault(keyring, mac);
    return CRYPTO_memcmp(mac.data(), signature.data(), mac.size()) == 0;
  }
  const Bytes digest = takeDigest();
  if (edwardsKey_) {
    const Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(allocated(EVP_MD_CTX_new()));
    return EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, edwardsKey_.get()) == 1 &&
           EVP_DigestVerify(context.get(), signature.data(), signature.size(), digest.data(),
                            digest.size()) == 1;
  }
  const Bytes encoded = signing().scheme == PXC_VAULT_ECDSA_RAW ? ecdsaInDer(signature)
                                                                : Bytes(signature.begin(), signature.end());
  return EVP_PKEY_verify(context_.get(), encoded.data(), encoded.size(), digest.data(), digest.size()) == 1;
}

RsaEncryption::RsaEncryption(const CK_MECHANISM& request, const vault::KeyDescription& key)
    : context_(contextOf(key, EVP_PKEY_encrypt_init)),
      modulusSize_(divideUp(key.bits, 8)),
      paddingSize_(RSA_PKCS1_PADDING_SIZE) {
  const std::optional<pxc_vault_oaep> oaep = oaepOf(request);
  if (!oaep) return;
  const ErrorMark mark;
  paddingSize_ = 2 * vault::knownHash(oaep->hash).size + 2;
  requireAccepted(EVP_PKEY_CTX_set_rsa_padding(context_.get(), RSA_PKCS1_OAEP_PADDING));
  requireAccepted(EVP_PKEY_CTX_set_rsa_oaep_md(context_.get(), methodOf(oaep->hash)));
  requireAccepted(EVP_PKEY_CTX_set_rsa_mgf1_md(context_.get(), methodOf(oaep->mgf1_hash)));
  if (oaep->label_size == 0) return;
  requireAccepted(EVP_PKEY_CTX_set0_rsa_oaep_label(context_.get(),
                                                   allocated(OPENSSL_memdup(oaep->label, oaep->label_size)),
                                                   static_cast<int>(oaep->label_size)));
}

void RsaEncryption::encrypt(ByteView plaintext, MutableBytes ciphertext) const {
  size_t size = modulusSize_;
  plugin::requireOpenSsl(
      EVP_PKEY_encrypt(context_.get(), ciphertext.data(), &size, plaintext.data(), plaintext.size()) == 1,
      "encrypt");
}

}  // namespace pxc::pkcs11
