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
  der.resize(
      vault::encodeEcdsaDer(raw.first<kEcdsaItemSize>(), MutableBytes(der).first<vault::kMaxEcdsaDerSize>()));
  return der;
}

}  // namespace

Verification::Verification(const CK_MECHANISM& request, const vault::KeyDescription& key)
    : SignedMessage(request, key), context_(contextOf(key, EVP_PKEY_verify_init)) {
  const ErrorMark mark;
  const bool isPss = signing().scheme == PXC_VAULT_RSA_PSS_SIGNATURE;
  if (isPss) requireAccepted(EVP_PKEY_CTX_set_rsa_padding(context_.get(), RSA_PKCS1_PSS_PADDING));
  if (signing().hash != PXC_VAULT_NO_HASH)
    requireAccepted(EVP_PKEY_CTX_set_signature_md(context_.get(), methodOf(signing().hash)));
  if (!isPss) return;
  requireAccepted(EVP_PKEY_CTX_set_rsa_mgf1_md(context_.get(), methodOf(signing().mgf1_hash)));
  requireAccepted(EVP_PKEY_CTX_set_rsa_pss_saltlen(context_.get(), signing().salt_size));
}

void Verification::finish(ByteView lastPart, ByteView signature) {
  const ErrorMark mark;
  update(lastPart);
  require(signature.size() == signatureSize(), CKR_SIGNATURE_LEN_RANGE);
  const Bytes digest = takeDigest();
  const Bytes encoded = signing().scheme == PXC_VAULT_ECDSA_RAW ? ecdsaInDer(signature)
                                                                : Bytes(signature.begin(), signature.end());
  require(EVP_PKEY_verify(context_.get(), encoded.data(), encoded.size(), digest.data(), digest.size()) == 1,
          CKR_SIGNATURE_INVALID);
}

Encryption::Encryption(const CK_MECHANISM& request, const vault::KeyDescription& key)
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

bool Encryption::finish(ByteView plaintext, Output<CK_BYTE> ciphertext) const {
  require(paddingSize_ <= modulusSize_ && plaintext.size() <= modulusSize_ - paddingSize_,
          CKR_DATA_LEN_RANGE);
  if (!ciphertext.reportLength(modulusSize_)) return false;
  size_t size = modulusSize_;
  plugin::requireOpenSsl(
      EVP_PKEY_encrypt(context_.get(), ciphertext.buffer, &size, plaintext.data(), plaintext.size()) == 1,
      "encrypt");
  return true;
}

}  // namespace pxc::pkcs11
