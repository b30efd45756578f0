#include "vault/modules/pkcs11/mechanisms.h"

#include <array>
#include <cstring>

#include "vault/protocol/hashes.h"
#include "vault/protocol/key_types.h"
#include "vault/protocol/ring.h"

namespace pxc::pkcs11 {
namespace {

constexpr auto kMechanisms = std::to_array<Mechanism>({
    {CKM_RSA_PKCS, Scheme::Pkcs1, PXC_VAULT_NO_HASH},
    {CKM_SHA1_RSA_PKCS, Scheme::Pkcs1, PXC_VAULT_SHA1},
    {CKM_SHA224_RSA_PKCS, Scheme::Pkcs1, PXC_VAULT_SHA224},
    {CKM_SHA256_RSA_PKCS, Scheme::Pkcs1, PXC_VAULT_SHA256},
    {CKM_SHA384_RSA_PKCS, Scheme::Pkcs1, PXC_VAULT_SHA384},
    {CKM_SHA512_RSA_PKCS, Scheme::Pkcs1, PXC_VAULT_SHA512},
    {CKM_RSA_PKCS_PSS, Scheme::Pss, PXC_VAULT_NO_HASH},
    {CKM_SHA1_RSA_PKCS_PSS, Scheme::Pss, PXC_VAULT_SHA1},
    {CKM_SHA224_RSA_PKCS_PSS, Scheme::Pss, PXC_VAULT_SHA224},
    {CKM_SHA256_RSA_PKCS_PSS, Scheme::Pss, PXC_VAULT_SHA256},
    {CKM_SHA384_RSA_PKCS_PSS, Scheme::Pss, PXC_VAULT_SHA384},
    {CKM_SHA512_RSA_PKCS_PSS, Scheme::Pss, PXC_VAULT_SHA512},
    {CKM_ECDSA, Scheme::Ecdsa, PXC_VAULT_NO_HASH},
    {CKM_ECDSA_SHA1, Scheme::Ecdsa, PXC_VAULT_SHA1},
    {CKM_ECDSA_SHA224, Scheme::Ecdsa, PXC_VAULT_SHA224},
    {CKM_ECDSA_SHA256, Scheme::Ecdsa, PXC_VAULT_SHA256},
    {CKM_ECDSA_SHA384, Scheme::Ecdsa, PXC_VAULT_SHA384},
    {CKM_ECDSA_SHA512, Scheme::Ecdsa, PXC_VAULT_SHA512},
    {CKM_EDDSA, Scheme::EdDsa, PXC_VAULT_NO_HASH},
    {CKM_SHA256_HMAC, Scheme::Hmac, PXC_VAULT_NO_HASH},
    {CKM_RSA_PKCS_OAEP, Scheme::Oaep, PXC_VAULT_NO_HASH},
    {CKM_AES_GCM, Scheme::Gcm, PXC_VAULT_NO_HASH},
    {CKM_AES_KEY_WRAP, Scheme::KeyWrap, PXC_VAULT_NO_HASH},
    {kAesKeyWrapKwp, Scheme::KeyWrap, PXC_VAULT_NO_HASH},
    {CKM_ECDH1_DERIVE, Scheme::Ecdh, PXC_VAULT_NO_HASH},
    {CKM_SHA_1, Scheme::Digest, PXC_VAULT_SHA1},
    {CKM_SHA224, Scheme::Digest, PXC_VAULT_SHA224},
    {CKM_SHA256, Scheme::Digest, PXC_VAULT_SHA256},
    {CKM_SHA384, Scheme::Digest, PXC_VAULT_SHA384},
    {CKM_SHA512, Scheme::Digest, PXC_VAULT_SHA512},
    {CKM_RSA_PKCS_KEY_PAIR_GEN, Scheme::RsaGeneration, PXC_VAULT_NO_HASH},
    {CKM_EC_KEY_PAIR_GEN, Scheme::EcGeneration, PXC_VAULT_NO_HASH},
    {CKM_EC_EDWARDS_KEY_PAIR_GEN, Scheme::Curve25519Generation, PXC_VAULT_NO_HASH},
    {kMontgomeryKeyPairGen, Scheme::Curve25519Generation, PXC_VAULT_NO_HASH},
    {CKM_AES_KEY_GEN, Scheme::AesGeneration, PXC_VAULT_NO_HASH},
    {CKM_GENERIC_SECRET_KEY_GEN, Scheme::SecretGeneration, PXC_VAULT_NO_HASH},
});

struct HashNumbers {
  pxc_vault_hash hash;
  CK_ULONG asDigest;
  CK_ULONG asMask;
  CK_ULONG asKdf;
};

constexpr auto kHashNumbers =
    std::to_array<HashNumbers>({{PXC_VAULT_SHA1, CKM_SHA_1, CKG_MGF1_SHA1, CKD_SHA1_KDF},
                                {PXC_VAULT_SHA224, CKM_SHA224, CKG_MGF1_SHA224, CKD_SHA224_KDF},
                                {PXC_VAULT_SHA256, CKM_SHA256, CKG_MGF1_SHA256, CKD_SHA256_KDF},
                                {PXC_VAULT_SHA384, CKM_SHA384, CKG_MGF1_SHA384, CKD_SHA384_KDF},
                                {PXC_VAULT_SHA512, CKM_SHA512, CKG_MGF1_SHA512, CKD_SHA512_KDF}});

pxc_vault_hash hashNumbered(CK_ULONG number, CK_ULONG HashNumbers::*role) {
  const auto* found = std::ranges::find(kHashNumbers, number, role);
  require(found != kHashNumbers.end(), CKR_MECHANISM_PARAM_INVALID);
  return found->hash;
}

template <typename Parameters>
Parameters parametersOf(const CK_MECHANISM& request) {
  Parameters parameters{};
  if (request.pParameter == nullptr || request.ulParameterLen != sizeof parameters)
    throw Refusal(CKR_MECHANISM_PARAM_INVALID);
  std::memcpy(&parameters, request.pParameter, sizeof parameters);
  return parameters;
}

bool takesKind(Scheme scheme, KeyKind kind) {
  switch (scheme) {
    case Scheme::Pkcs1:
    case Scheme::Pss:
    case Scheme::Oaep:
      return kind == KeyKind::Rsa;
    case Scheme::Ecdsa:
      return kind == KeyKind::P256 || kind == KeyKind::P384;
    case Scheme::EdDsa:
      return kind == KeyKind::Ed25519;
    case Scheme::Hmac:
      return kind == KeyKind::Hmac;
    case Scheme::Gcm:
    case Scheme::KeyWrap:
      return kind == KeyKind::Aes;
    case Scheme::Ecdh:
      return kind == KeyKind::P256 || kind == KeyKind::P384 || kind == KeyKind::X25519;
    default:
      return false;
  }
}

ByteView parameterBytes(const uint8_t* bytes, CK_ULONG size) {
  require(bytes != nullptr || size == 0, CKR_MECHANISM_PARAM_INVALID);
  return {bytes, size};
}

}  // namespace

CK_MECHANISM_INFO Mechanism::info() const {
  constexpr CK_FLAGS kSigning = CKF_SIGN | CKF_VERIFY;
  constexpr CK_FLAGS kEncryption = CKF_ENCRYPT | CKF_DECRYPT;
  constexpr CK_FLAGS kWrapping = kEncryption | CKF_WRAP | CKF_UNWRAP;
  constexpr CK_FLAGS kCurves = CKF_EC_F_P | CKF_EC_NAMEDCURVE | CKF_EC_UNCOMPRESS;
  switch (scheme) {
    case Scheme::Pkcs1:
    case Scheme::Pss:
      return {1024, 4096, type == CKM_RSA_PKCS ? kSigning | kWrapping : kSigning};
    case Scheme::Oaep:
      return {1024, 4096, kWrapping};
    case Scheme::RsaGeneration:
      return {1024, 4096, CKF_GENERATE_KEY_PAIR};
    case Scheme::Ecdsa:
      return {256, 384, kSigning | kCurves};
    case Scheme::Ecdh:
      return {255, 384, CKF_DERIVE | kCurves};
    case Scheme::EcGeneration:
      return {256, 384, CKF_GENERATE_KEY_PAIR | kCurves};
    case Scheme::EdDsa:
      return {255, 256, kSigning};
    case Scheme::Curve25519Generation:
      return {255, 256, CKF_GENERATE_KEY_PAIR};
    // The standard gives these sizes in bytes, but the last in bits.
    case Scheme::Hmac:
      return {1, kMaxHmacKeySize, kSigning};
    case Scheme::Gcm:
      return {16, 32, kEncryption};
    case Scheme::KeyWrap:
      return {16, 32, kWrapping};
    case Scheme::AesGeneration:
      return {16, 32, CKF_GENERATE};
    case Scheme::SecretGeneration:
      return {8, CK_ULONG{8} * kMaxHmacKeySize, CKF_GENERATE};
    case Scheme::Digest:
      break;
  }
  return {0, 0, CKF_DIGEST};
}

CK_RV Mechanism::suits(const vault::KeyDescription& key, CK_FLAGS purpose) const {
  if ((info().flags & purpose) == 0) return CKR_MECHANISM_INVALID;
  if (!takesKind(scheme, vault::keyType(key.type).kind)) return CKR_KEY_TYPE_INCONSISTENT;
  const uint32_t use = purpose == CKF_SIGN ? kUseSign : purpose == CKF_DERIVE ? kUseDerive : kUseDecrypt;
  if ((key.uses & use) == 0) return CKR_KEY_FUNCTION_NOT_PERMITTED;
  return key.type == PXC_VAULT_RSA_PSS && scheme != Scheme::Pss ? CKR_MECHANISM_INVALID : CKR_OK;
}

std::span<const Mechanism> mechanisms() { return kMechanisms; }

const Mechanism& findMechanism(CK_MECHANISM_TYPE type) {
  const auto* found = std::ranges::find(kMechanisms, type, &Mechanism::type);
  require(found != kMechanisms.end(), CKR_MECHANISM_INVALID);
  return *found;
}

void requireNoParameters(const CK_MECHANISM& request) {
  require(request.ulParameterLen == 0, CKR_MECHANISM_PARAM_INVALID);
}

pxc_vault_signing signingOf(const CK_MECHANISM& request, const vault::KeyDescription& key) {
  const Mechanism& mechanism = findMechanism(request.mechanism);
  if (mechanism.scheme != Scheme::Pss) {
    requireNoParameters(request);
    if (mechanism.scheme == Scheme::EdDsa) return {.scheme = PXC_VAULT_EDDSA};
    return {.scheme = mechanism.scheme == Scheme::Ecdsa ? PXC_VAULT_ECDSA_RAW : PXC_VAULT_RSA_PKCS1,
            .hash = mechanism.hash};
  }
  const auto pss = parametersOf<CK_RSA_PKCS_PSS_PARAMS>(request);
  const pxc_vault_hash hash = hashNumbered(pss.hashAlg, &HashNumbers::asDigest);
  require(mechanism.hash == PXC_VAULT_NO_HASH || mechanism.hash == hash, CKR_MECHANISM_PARAM_INVALID);
  require(pss.sLen <= divideUp(key.bits - 1, 8) - vault::knownHash(hash).size - 2,
          CKR_MECHANISM_PARAM_INVALID);
  return {.scheme = PXC_VAULT_RSA_PSS_SIGNATURE,
          .hash = hash,
          .mgf1_hash = hashNumbered(pss.mgf, &HashNumbers::asMask),
          .salt_size = static_cast<int32_t>(pss.sLen)};
}

std::optional<pxc_vault_oaep> oaepOf(const CK_MECHANISM& request) {
  if (findMechanism(request.mechanism).scheme == Scheme::Pkcs1) {
    requireNoParameters(request);
    return std::nullopt;
  }
  const auto oaep = parametersOf<CK_RSA_PKCS_OAEP_PARAMS>(request);
  // Some programs, pkcs11-tool among them, give no source for an empty label.
  require(oaep.ulSourceDataLen == 0 ? oaep.source == 0 || oaep.source == CKZ_DATA_SPECIFIED
                                    : oaep.source == CKZ_DATA_SPECIFIED && oaep.pSourceData != nullptr,
          CKR_MECHANISM_PARAM_INVALID);
  require(oaep.ulSourceDataLen <= vault::kMaxLabelSize, CKR_MECHANISM_PARAM_INVALID);
  return pxc_vault_oaep{.hash = hashNumbered(oaep.hashAlg, &HashNumbers::asDigest),
                        .mgf1_hash = hashNumbered(oaep.mgf, &HashNumbers::asMask),
                        .label = static_cast<const uint8_t*>(oaep.pSourceData),
                        .label_size = oaep.ulSourceDataLen};
}

GcmParameters gcmOf(const CK_MECHANISM& request) {
  const auto gcm = parametersOf<CK_GCM_PARAMS>(request);
  require(gcm.ulIvLen == PXC_VAULT_GCM_NONCE_SIZE && gcm.ulTagBits == CK_ULONG{8} * PXC_VAULT_GCM_TAG_SIZE &&
              gcm.ulAADLen <= PXC_VAULT_MAX_MESSAGE,
          CKR_MECHANISM_PARAM_INVALID);
  return {parameterBytes(gcm.pIv, gcm.ulIvLen), parameterBytes(gcm.pAAD, gcm.ulAADLen)};
}

EcdhParameters ecdhOf(const CK_MECHANISM& request) {
  const auto ecdh = parametersOf<CK_ECDH1_DERIVE_PARAMS>(request);
  require(ecdh.ulSharedDataLen <= (ecdh.kdf == CKD_NULL ? 0 : vault::kMaxLabelSize),
          CKR_MECHANISM_PARAM_INVALID);
  return {ecdh.kdf == CKD_NULL ? PXC_VAULT_NO_HASH : hashNumbered(ecdh.kdf, &HashNumbers::asKdf),
          parameterBytes(ecdh.pSharedData, ecdh.ulSharedDataLen),
          parameterBytes(ecdh.pPublicData, ecdh.ulPublicDataLen)};
}

}  // namespace pxc::pkcs11
