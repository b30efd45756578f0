#include "vault/engine/software/loaded_key.h"

#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/rsa.h>

#include <algorithm>

#include "base/host_crypto.h"
#include "vault/algorithms/rsa.h"
#include "vault/engine/software/implicit_rejection.h"
#include "vault/protocol/hashes.h"
#include "vault/protocol/ring.h"

namespace pxc::vault {
namespace {

OpenSslKey pairOf(const KeyBinding& binding, ByteView material) {
  const auto privateKey = algorithmOf(binding.kind).privateKey;
  return privateKey != nullptr ? privateKey(material, binding.publicExponent) : nullptr;
}

const EVP_CIPHER* cbcFor(size_t keySize) {
  if (keySize == 16) return EVP_aes_128_cbc();
  return keySize == 24 ? EVP_aes_192_cbc() : EVP_aes_256_cbc();
}

}  // namespace

LoadedKey::LoadedKey(const KeyBinding& binding, ByteView material)
    : binding_(binding), pair_(pairOf(binding, material)), material_(material.begin(), material.end()) {}

LoadedKey::~LoadedKey() { wipe(material_); }

ItemStatus LoadedKey::apply(VaultOperation operation, MutableBytes item) const {
  const bool isAllowed = keyAllows(binding_, operation);
  switch (operation) {
    case VaultOperation::AesCbcEncrypt:
      return isAllowed ? runCbc(true, item) : ItemStatus::WrongKey;
    case VaultOperation::AesCbcDecrypt:
      return isAllowed ? runCbc(false, item) : ItemStatus::WrongKey;
    case VaultOperation::RsaSign:
    case VaultOperation::RsaDecrypt:
      return isAllowed ? applyPrivateExponent(item) : ItemStatus::WrongKey;
    case VaultOperation::RsaDecryptPkcs1:
      return isAllowed ? decryptPkcs1(item) : ItemStatus::WrongKey;
    case VaultOperation::EcdsaSign:
      return isAllowed ? signEcdsa(item) : ItemStatus::WrongKey;
    default:
      return ItemStatus::Malformed;
  }
}

ItemStatus LoadedKey::runCbc(bool encrypting, MutableBytes item) const {
  if (item.empty() || item.size() % kCbcBlockSize != 0) return ItemStatus::Malformed;
  const MutableBytes text = item.subspan(kCbcBlockSize);
  const Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context(allocated(EVP_CIPHER_CTX_new()));
  checkOpenSsl(EVP_CipherInit_ex2(context.get(), cbcFor(material_.size()), material_.data(), item.data(),
                                  encrypting ? 1 : 0, nullptr),
               "set the key");
  EVP_CIPHER_CTX_set_padding(context.get(), 0);
  int written = 0;
  checkOpenSsl(
      EVP_CipherUpdate(context.get(), text.data(), &written, text.data(), static_cast<int>(text.size())),
      "run AES-CBC");
  return ItemStatus::Done;
}

// OpenSSL checks its result against the public exponent.
ItemStatus LoadedKey::applyPrivateExponent(MutableBytes item) const {
  if (item.size() != binding_.size / 4) return ItemStatus::Malformed;
  if (!pair_) return ItemStatus::Faulty;
  const MutableBytes number = item.last(EVP_PKEY_get_size(pair_.get()));
  if (std::any_of(item.data(), number.data(), std::identity())) return ItemStatus::Faulty;

  const OpenSslKeyContext context = contextFor(pair_.get());
  checkOpenSsl(EVP_PKEY_sign_init(context.get()), "start on RSA");
  checkOpenSsl(EVP_PKEY_CTX_set_rsa_padding(context.get(), RSA_NO_PADDING), "turn padding off");
  size_t size = number.size();
  if (EVP_PKEY_sign(context.get(), number.data(), &size, number.data(), number.size()) == 1)
    return ItemStatus::Done;
  ERR_clear_error();
  return ItemStatus::Faulty;
}

ItemStatus LoadedKey::decryptPkcs1(MutableBytes item) const {
  const MutableBytes number = item.first(std::min<size_t>(item.size(), binding_.size / 4));
  if (item.size() != number.size() + sizeof(Pkcs1Trailer)) return ItemStatus::Malformed;
  auto& trailer = *reinterpret_cast<Pkcs1Trailer*>(&item[number.size()]);
  if (trailer.size < kMinPkcs1Padding || trailer.size > number.size()) return ItemStatus::Malformed;
  const MutableBytes encoded = number.last(trailer.size);
  const Bytes ciphertext(encoded.begin(), encoded.end());
  const ItemStatus status = applyPrivateExponent(number);
  if (status == ItemStatus::Done) trailer.size = decodePkcs1(rejectionKeyOf(material_), ciphertext, encoded);
  return status;
}

ItemStatus LoadedKey::signEcdsa(MutableBytes item) const {
  if (item.size() != kEcdsaItemSize) return ItemStatus::Malformed;
  if (!pair_) return ItemStatus::Faulty;
  const OpenSslKeyContext context = contextFor(pair_.get());
  std::array<uint8_t, kMaxEcdsaDerSize> der{};
  size_t size = der.size();
  checkOpenSsl(EVP_PKEY_sign_init(context.get()), "start on ECDSA");
  checkOpenSsl(EVP_PKEY_sign(context.get(), der.data(), &size, item.data(), kChunkSize), "sign with ECDSA");
  const uint8_t* next = der.data();
  const Owned<ECDSA_SIG, ECDSA_SIG_free> signature(
      allocated(d2i_ECDSA_SIG(nullptr, &next, static_cast<long>(size))));
  BN_bn2binpad(ECDSA_SIG_get0_r(signature.get()), item.data(), kChunkSize);
  BN_bn2binpad(ECDSA_SIG_get0_s(signature.get()), &item[kChunkSize], kChunkSize);
  return ItemStatus::Done;
}

}  // namespace pxc::vault
