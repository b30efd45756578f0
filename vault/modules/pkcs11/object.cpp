#include "vault/modules/pkcs11/object.h"

#include <openssl/asn1.h>
#include <unistd.h>

#include <array>

#include "vault/modules/pkcs11/curves.h"
#include "vault/modules/pkcs11/der.h"
#include "vault/modules/pkcs11/mechanisms.h"
#include "vault/protocol/der.h"
#include "vault/protocol/key_types.h"

namespace pxc::pkcs11 {
namespace {

constexpr std::array kRsaSecrets = {CKA_PRIVATE_EXPONENT, CKA_PRIME_1,    CKA_PRIME_2,
                                    CKA_EXPONENT_1,       CKA_EXPONENT_2, CKA_COEFFICIENT};
constexpr std::array kValueSecret = {CKA_VALUE};

// What a mechanism must be able to do, and the attributes that allow it and its inverse.
struct Purpose {
  CK_FLAGS flag;
  CK_ATTRIBUTE_TYPE privateUse;
  CK_ATTRIBUTE_TYPE publicUse;
};

constexpr auto kPurposes = std::to_array<Purpose>({{CKF_SIGN, CKA_SIGN, CKA_VERIFY},
                                                   {CKF_DECRYPT, CKA_DECRYPT, CKA_ENCRYPT},
                                                   {CKF_UNWRAP, CKA_UNWRAP, CKA_WRAP},
                                                   {CKF_DERIVE, CKA_DERIVE, CKA_DERIVE}});

}  // namespace

vault::StoredObject Recipe::stored() const {
  return {name.first, name.second, kind, key ? key->id : vault::kNoKey, value, encodeChosen(chosen, kind)};
}

Object::Object(Recipe recipe, const Object* privateKey)
    : recipe_(std::move(recipe)), attributes_(defaultsOf(recipe_.kind)) {
  switch (recipe_.kind) {
    case ObjectKind::PrivateKey:
    case ObjectKind::PublicKey:
    case ObjectKind::SecretKey:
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
  key_ = recipe_.key.value_or(vault::KeyDescription{.publicKey = recipe_.value});
  if (recipe_.key && !recipe_.secret) {
    Bytes id;
    appendBigEndian(id, key_.id, sizeof key_.id);
    attributes_.setBytes(CKA_ID, id);
    attributes_.setBytes(CKA_LABEL, viewOf(key_.name));
  }
  attributes_.setFlags({CKA_LOCAL}, key_.isLocal);
  if (vault::isKeyItself(recipe_.kind))
    attributes_.setFlags({CKA_ALWAYS_SENSITIVE, CKA_NEVER_EXTRACTABLE}, key_.isLocal);
  attributes_.setNumber(CKA_KEY_GEN_MECHANISM, CK_UNAVAILABLE_INFORMATION);
  if (recipe_.kind == ObjectKind::SecretKey) {
    describeSecretKey();
  } else {
    describeHalfOfPair();
  }
  if (!recipe_.key) key_.uses = vault::keyType(key_.type).uses;
}

void Object::describeHalfOfPair() {
  const bool isPrivate = recipe_.kind == ObjectKind::PrivateKey;
  const PublicKeyParts parts = partsOfPublicKey(key_.publicKey);
  key_.type = parts.type;
  key_.bits = parts.bits;
  attributes_.setNumber(CKA_CLASS, isPrivate ? CKO_PRIVATE_KEY : CKO_PUBLIC_KEY);
  attributes_.setBytes(CKA_PUBLIC_KEY_INFO, key_.publicKey);
  if (const Curve* curve = findCurve(key_.type)) {
    attributes_.setNumber(CKA_KEY_TYPE, curve->keyType);
    attributes_.setBytes(CKA_EC_PARAMS, curve->parameters());
    attributes_.setBytes(CKA_EC_POINT, vault::derElement(V_ASN1_OCTET_STRING, parts.point));
    if (key_.isLocal) attributes_.setNumber(CKA_KEY_GEN_MECHANISM, curve->generation);
    if (isPrivate) secrets_ = kValueSecret;
  } else if (vault::keyType(key_.type).kind == KeyKind::Rsa) {
    attributes_.setNumber(CKA_KEY_TYPE, CKK_RSA);
    attributes_.setBytes(CKA_MODULUS, parts.modulus);
    attributes_.setBytes(CKA_PUBLIC_EXPONENT, parts.exponent);
    attributes_.setNumber(CKA_MODULUS_BITS, parts.bits);
    if (isPrivate) secrets_ = kRsaSecrets;
  }
}

void Object::describeSecretKey() {
  if (!recipe_.key)
    key_.type = recipe_.chosen.numbers(CKA_KEY_TYPE) == std::vector<CK_ULONG>{CKK_AES}
                    ? PXC_VAULT_AES
                    : PXC_VAULT_HMAC_SHA256;
  if (!key_.publicKey.empty() || (!recipe_.key && !recipe_.secret))
    fail(PXC_ERROR_FORMAT, "it is not a secret key");
  const bool isAes = key_.type == PXC_VAULT_AES;
  attributes_.setNumber(CKA_CLASS, CKO_SECRET_KEY);
  attributes_.setNumber(CKA_KEY_TYPE, isAes ? CKK_AES : CKK_GENERIC_SECRET);
  attributes_.setNumber(CKA_VALUE_LEN, key_.bits / 8);
  if (key_.isLocal)
    attributes_.setNumber(CKA_KEY_GEN_MECHANISM, isAes ? CKM_AES_KEY_GEN : CKM_GENERIC_SECRET_KEY_GEN);
  const bool isSensitive = !recipe_.chosen.has(CKA_SENSITIVE) || recipe_.chosen.flag(CKA_SENSITIVE);
  if (!isSensitive) attributes_.setFlags({CKA_ALWAYS_SENSITIVE}, false);
  if (isSensitive || !recipe_.secret) secrets_ = kValueSecret;
}

void Object::describeUses() {
  std::vector<CK_MECHANISM_TYPE> allowed;
  for (const Mechanism& mechanism : mechanisms()) {
    for (const Purpose& purpose : kPurposes) {
      if (mechanism.suits(key_, purpose.flag) != CKR_OK) continue;
      if (recipe_.kind != ObjectKind::PublicKey) attributes_.setFlags({purpose.privateUse}, true);
      if (recipe_.kind != ObjectKind::PrivateKey && purpose.flag != CKF_DERIVE)
        attributes_.setFlags({purpose.publicUse}, true);
      if (allowed.empty() || allowed.back() != mechanism.type) allowed.push_back(mechanism.type);
    }
  }
  attributes_.setBytes(CKA_ALLOWED_MECHANISMS, bytesOf(allowed));
}

Recipe Object::changed(Template changes, Occasion occasion) const {
  Recipe recipe = occasion == Occasion::Change || vault::isKeyItself(recipe_.kind) ? recipe_ : detached();
  const Attributes chosen = chosenIn(changes, recipe.kind, occasion);
  require(!chosen.has(CKA_SENSITIVE) || chosen.flag(CKA_SENSITIVE) || !attributes_.flag(CKA_SENSITIVE),
          CKR_ATTRIBUTE_READ_ONLY);
  require(!chosen.flag(CKA_EXTRACTABLE) || attributes_.flag(CKA_EXTRACTABLE), CKR_ATTRIBUTE_READ_ONLY);
  recipe.chosen.overlay(chosen);
  return recipe;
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
  const auto* purpose = std::ranges::find_if(
      kPurposes, [&](const Purpose& each) { return each.privateUse == use || each.publicUse == use; });
  const CK_RV result = findMechanism(mechanism).suits(key_, purpose->flag);
  require(result == CKR_OK, result);
  require(attributes_.flag(use) && (use != CKA_DERIVE || recipe_.kind == ObjectKind::PrivateKey),
          CKR_KEY_FUNCTION_NOT_PERMITTED);
  const std::vector<CK_ULONG> allowed = attributes_.numbers(CKA_ALLOWED_MECHANISMS);
  require(allowed.empty() || std::ranges::count(allowed, mechanism) != 0, CKR_MECHANISM_INVALID);
  return key_;
}

void Object::read(std::span<CK_ATTRIBUTE> requests) const {
  CK_RV failure = CKR_OK;
  for (CK_ATTRIBUTE& request : requests) {
    CK_RV result = CKR_ATTRIBUTE_SENSITIVE;
    if (std::ranges::count(secrets_, request.type) == 0)
      result = request.type == CKA_VALUE && recipe_.secret ? readInto(request, recipe_.secret->view())
                                                           : attributes_.read(request);
    if (result == CKR_OK) continue;
    request.ulValueLen = CK_UNAVAILABLE_INFORMATION;
    failure = result;
  }
  require(failure == CKR_OK, failure);
}

}  // namespace pxc::pkcs11
