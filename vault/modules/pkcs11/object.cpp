#include "vault/modules/pkcs11/object.h"

#include <openssl/asn1.h>
#include <unistd.h>

#include <array>

#include "vault/modules/pkcs11/der.h"
#include "vault/modules/pkcs11/mechanisms.h"
#include "vault/protocol/der.h"
#include "vault/protocol/key_types.h"

namespace pxc::pkcs11 {
namespace {

constexpr std::array kRsaSecrets = {CKA_PRIVATE_EXPONENT, CKA_PRIME_1,    CKA_PRIME_2,
                                    CKA_EXPONENT_1,       CKA_EXPONENT_2, CKA_COEFFICIENT};
constexpr std::array kEcSecrets = {CKA_VALUE};

}  // namespace

vault::StoredObject Recipe::stored() const {
  return {name.first, name.second, kind, key ? key->id : vault::kNoKey, value, encodeChosen(chosen, kind)};
}

Object::Object(Recipe recipe, const Object* privateKey)
    : recipe_(std::move(recipe)), attributes_(defaultsOf(recipe_.kind)) {
  switch (recipe_.kind) {
    case ObjectKind::PrivateKey:
    case ObjectKind::PublicKey:
      describeKey();
      describeUses();
      // Java gives the private key a new id, and ssh finds it by the public key's.
      if (privateKey != nullptr && recipe_.kind == ObjectKind::PublicKey)
        attributes_.setBytes(CKA_ID, privateKey->attributes_.bytes(CKA_ID));
      break;
    case ObjectKind::Certificate:
      describeCertificate(privateKey);
      break;
    case ObjectKind::Data:
      attributes_.setNumber(CKA_CLASS, CKO_DATA);
      break;
  }
  attributes_.overlay(recipe_.chosen);
  if (recipe_.name.first != geteuid())
    attributes_.setFlags({CKA_MODIFIABLE, CKA_COPYABLE, CKA_DESTROYABLE}, false);
}

void Object::describeCertificate(const Object* privateKey) {
  const CertificateParts parts = partsOfCertificate(recipe_.value);
  attributes_.setNumber(CKA_CLASS, CKO_CERTIFICATE);
  attributes_.setNumber(CKA_CERTIFICATE_TYPE, CKC_X_509);
  attributes_.setBytes(CKA_VALUE, recipe_.value);
  attributes_.setBytes(CKA_SERIAL_NUMBER, parts.serialNumber);
  attributes_.setBytes(CKA_ISSUER, parts.issuer);
  attributes_.setBytes(CKA_SUBJECT, parts.subject);
  attributes_.setBytes(CKA_PUBLIC_KEY_INFO, parts.publicKey);
  if (privateKey == nullptr || !std::ranges::equal(parts.publicKey, privateKey->key_.publicKey)) return;
  for (const CK_ATTRIBUTE_TYPE type : {CKA_LABEL, CKA_ID})
    attributes_.setBytes(type, privateKey->attributes_.bytes(type));
}

void Object::describeKey() {
  const bool isPrivate = recipe_.kind == ObjectKind::PrivateKey;
  key_ = recipe_.key.value_or(vault::KeyDescription{.publicKey = recipe_.value});
  const PublicKeyParts parts = partsOfPublicKey(key_.publicKey);
  key_.type = parts.type;
  key_.bits = parts.bits;
  if (recipe_.key) {
    Bytes id;
    appendBigEndian(id, key_.id, sizeof key_.id);
    attributes_.setBytes(CKA_ID, id);
    attributes_.setBytes(CKA_LABEL, viewOf(key_.name));
  }
  attributes_.setNumber(CKA_CLASS, isPrivate ? CKO_PRIVATE_KEY : CKO_PUBLIC_KEY);
  attributes_.setBytes(CKA_PUBLIC_KEY_INFO, key_.publicKey);
  attributes_.setFlags({CKA_LOCAL}, key_.isLocal);
  if (isPrivate) attributes_.setFlags({CKA_ALWAYS_SENSITIVE, CKA_NEVER_EXTRACTABLE}, key_.isLocal);
  attributes_.setNumber(CKA_KEY_GEN_MECHANISM, CK_UNAVAILABLE_INFORMATION);
  switch (vault::keyType(key_.type).kind) {
    case KeyKind::Rsa:
      attributes_.setNumber(CKA_KEY_TYPE, CKK_RSA);
      attributes_.setBytes(CKA_MODULUS, parts.modulus);
      attributes_.setBytes(CKA_PUBLIC_EXPONENT, parts.exponent);
      attributes_.setNumber(CKA_MODULUS_BITS, parts.bits);
      if (isPrivate) secrets_ = kRsaSecrets;
      return;
    case KeyKind::P256:
      attributes_.setNumber(CKA_KEY_TYPE, CKK_EC);
      attributes_.setBytes(CKA_EC_PARAMS, curveInDer());
      attributes_.setBytes(CKA_EC_POINT, vault::derElement(V_ASN1_OCTET_STRING, parts.point));
      if (key_.isLocal) attributes_.setNumber(CKA_KEY_GEN_MECHANISM, CKM_EC_KEY_PAIR_GEN);
      if (isPrivate) secrets_ = kEcSecrets;
      return;
    case KeyKind::Aes:
    case KeyKind::Seal:
      break;
  }
  fail(PXC_ERROR_UNSUPPORTED, "its type has no PKCS#11 object");
}

void Object::describeUses() {
  const bool isPrivate = recipe_.kind == ObjectKind::PrivateKey;
  std::vector<CK_MECHANISM_TYPE> allowed;
  for (const Mechanism& mechanism : mechanisms()) {
    const bool signs = mechanism.suits(key_, CKF_SIGN) == CKR_OK;
    const bool decrypts = mechanism.suits(key_, CKF_DECRYPT) == CKR_OK;
    if (signs) attributes_.setFlags({isPrivate ? CKA_SIGN : CKA_VERIFY}, true);
    if (decrypts) attributes_.setFlags({isPrivate ? CKA_DECRYPT : CKA_ENCRYPT}, true);
    if (signs || decrypts) allowed.push_back(mechanism.type);
  }
  attributes_.setBytes(CKA_ALLOWED_MECHANISMS, bytesOf(allowed));
}

Recipe Object::detached() const {
  Recipe recipe = recipe_;
  recipe.key.reset();
  if (recipe.kind == ObjectKind::PublicKey) recipe.value = key_.publicKey;
  if (recipe.kind == ObjectKind::Data) return recipe;
  for (const CK_ATTRIBUTE_TYPE type : {CKA_LABEL, CKA_ID})
    recipe.chosen.setBytes(type, attributes_.bytes(type));
  return recipe;
}

const vault::KeyDescription& Object::keyFor(CK_ATTRIBUTE_TYPE use, CK_MECHANISM_TYPE mechanism) const {
  require(attributes_.has(CKA_KEY_TYPE), CKR_KEY_HANDLE_INVALID);
  const CK_RV result =
      findMechanism(mechanism).suits(key_, use == CKA_SIGN || use == CKA_VERIFY ? CKF_SIGN : CKF_DECRYPT);
  require(result == CKR_OK, result);
  require(attributes_.flag(use), CKR_KEY_FUNCTION_NOT_PERMITTED);
  const std::vector<CK_ULONG> allowed = attributes_.numbers(CKA_ALLOWED_MECHANISMS);
  require(allowed.empty() || std::ranges::count(allowed, mechanism) != 0, CKR_MECHANISM_INVALID);
  return key_;
}

void Object::read(std::span<CK_ATTRIBUTE> requests) const {
  CK_RV failure = CKR_OK;
  for (CK_ATTRIBUTE& request : requests) {
    const CK_RV result =
        std::ranges::count(secrets_, request.type) != 0 ? CKR_ATTRIBUTE_SENSITIVE : attributes_.read(request);
    if (result == CKR_OK) continue;
    request.ulValueLen = CK_UNAVAILABLE_INFORMATION;
    failure = result;
  }
  require(failure == CKR_OK, failure);
}

}  // namespace pxc::pkcs11
