#include "vault/engine/software/loaded_key.h"

#include <openssl/err.h>
#include <openssl/rsa.h>

#include <algorithm>

#include "base/host_crypto.h"
#include "vault/algorithms/rsa.h"
#include "vault/engine/software/aes_operations.h"
#include "vault/engine/software/curve_operations.h"
#include "vault/engine/software/implicit_rejection.h"

namespace pxc::vault {
namespace {

OpenSslKey pairOf(const KeyBinding& binding, ByteView material) {
  const auto privateKey = algorithmOf(binding.kind).privateKey;
  return privateKey != nullptr ? privateKey(material, binding.publicExponent) : nullptr;
}

}  // namespace

LoadedKey::LoadedKey(const KeyBinding& binding, ByteView material)
    : binding_(binding), pair_(pairOf(binding, material)), material_(material.begin(), material.end()) {}

LoadedKey::~LoadedKey() { wipe(material_); }

ItemStatus LoadedKey::apply(VaultOperation operation, MutableBytes item) const {
  using enum VaultOperation;
  if (std::ranges::find(kKeyRequirements, operation, &KeyRequirement::operation) == kKeyRequirements.end())
    return ItemStatus::Malformed;
  if (!keyAllows(binding_, operation)) return ItemStatus::WrongKey;
  const CurveKey curve{binding_, pair_.get()};
  switch (operation) {
    case AesCbcEncrypt:
    case AesCbcDecrypt:
      return runCbc(material_, operation == AesCbcEncrypt, item);
    case AesGcmEncrypt:
    case AesGcmDecrypt:
      return runGcm(material_, operation == AesGcmEncrypt, item);
    case AesKeyWrap:
    case AesKeyUnwrap:
      return runKeyWrap(material_, operation == AesKeyWrap, item);
    case RsaSign:
    case RsaDecrypt:
      return applyPrivateExponent(item);
    case RsaDecryptPkcs1:
      return decryptPkcs1(item);
    case EcdsaSign:
      return curve.signEcdsa(item);
    case Ed25519Sign:
      return curve.signEd25519(item);
    case Derive:
      return curve.derive(item);
    case RewrapFileKey:
      return curve.rewrapFileKey(item);
    case HmacSha256:
      return computeHmac(item);
    default:
      return ItemStatus::Malformed;
  }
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

ItemStatus LoadedKey::computeHmac(MutableBytes item) const {
  if (item.size() < kHmacSize) return ItemStatus::Malformed;
  std::ranges::copy(hmacSha256(material_, item.subspan(kHmacSize)), item.begin());
  return ItemStatus::Done;
}

}  // namespace pxc::vault
