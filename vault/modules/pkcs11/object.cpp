#include "vault/modules/pkcs11/object.h"

#include <openssl/asn1.h>
#include <openssl/objects.h>

#include <array>

#include "base/error.h"
#include "vault/modules/common/keyring.h"
#include "vault/modules/pkcs11/mechanisms.h"
#include "vault/protocol/der.h"
#include "vault/protocol/key_types.h"

namespace pxc::pkcs11 {
namespace {

constexpr std::array kRsaSecrets = {CKA_PRIVATE_EXPONENT, CKA_PRIME_1,    CKA_PRIME_2,
                                    CKA_EXPONENT_1,       CKA_EXPONENT_2, CKA_COEFFICIENT};
constexpr std::array kEcSecrets = {CKA_VALUE};

// Takes an element off the front, and returns its contents. The public key is not read through EVP, whose
// keys behave otherwise once the program has made an engine its default.
ByteView takeContents(ByteView& der, int expectedTag) {
  const uint8_t* contents = der.data();
  long size = 0;
  int tag = 0;
  int tagClass = 0;
  constexpr int kMalformed = 0x80;
  if ((ASN1_get_object(&contents, &size, &tag, &tagClass, std::ssize(der)) & kMalformed) != 0 ||
      tag != expectedTag || size == 0)
    fail(PXC_ERROR_FORMAT, "its public key is malformed");
  der = der.subspan(contents - der.data() + size);
  return viewOf(contents, size);
}

// The subjectPublicKey of a SubjectPublicKeyInfo.
ByteView keyBitsOf(ByteView info) {
  ByteView fields = takeContents(info, V_ASN1_SEQUENCE);
  takeContents(fields, V_ASN1_SEQUENCE);
  return takeContents(fields, V_ASN1_BIT_STRING).subspan(1);
}

ByteView takeUnsigned(ByteView& der) {
  const ByteView number = takeContents(der, V_ASN1_INTEGER);
  return number.subspan(number[0] == 0 ? 1 : 0);
}

Bytes curveInDer() {
  const ASN1_OBJECT* curve = OBJ_nid2obj(NID_X9_62_prime256v1);
  return vault::derElement(V_ASN1_OBJECT, viewOf(OBJ_get0_data(curve), OBJ_length(curve)));
}

}  // namespace

Object::Object(const pxc_vault_key_info& key, CK_OBJECT_CLASS objectClass) : key_(key), class_(objectClass) {
  describeKey();
  describeAlgorithm();
  if (class_ == CKO_PRIVATE_KEY) {
    describePrivateUses();
  } else {
    // The token has no public operations. Programs read the key and do them for themselves.
    setFlags({CKA_ENCRYPT, CKA_VERIFY, CKA_VERIFY_RECOVER, CKA_WRAP, CKA_TRUSTED}, false);
  }
}

void Object::describeKey() {
  setNumber(CKA_CLASS, class_);
  setNumber(CKA_KEY_GEN_MECHANISM, CK_UNAVAILABLE_INFORMATION);
  setBytes(CKA_LABEL, viewOf(key_.name));
  appendBigEndian(attributes_[CKA_ID], key_.key, sizeof key_.key);
  setBytes(CKA_PUBLIC_KEY_INFO, plugin::encodedPublicKey(key_));
  for (const CK_ATTRIBUTE_TYPE empty : {CKA_SUBJECT, CKA_START_DATE, CKA_END_DATE}) setBytes(empty, {});
  setFlags({CKA_TOKEN}, true);
  setFlags({CKA_PRIVATE, CKA_MODIFIABLE, CKA_COPYABLE, CKA_DESTROYABLE, CKA_DERIVE, CKA_LOCAL}, false);
}

void Object::describeAlgorithm() {
  ByteView bits = keyBitsOf(plugin::encodedPublicKey(key_));
  switch (vault::keyType(key_.type).kind) {
    case KeyKind::Rsa:
      setNumber(CKA_KEY_TYPE, CKK_RSA);
      bits = takeContents(bits, V_ASN1_SEQUENCE);
      setBytes(CKA_MODULUS, takeUnsigned(bits));
      setBytes(CKA_PUBLIC_EXPONENT, takeUnsigned(bits));
      setNumber(CKA_MODULUS_BITS, key_.bits);
      secrets_ = kRsaSecrets;
      return;
    case KeyKind::P256:
      setNumber(CKA_KEY_TYPE, CKK_EC);
      attributes_[CKA_EC_PARAMS] = curveInDer();
      attributes_[CKA_EC_POINT] = vault::derElement(V_ASN1_OCTET_STRING, bits);
      secrets_ = kEcSecrets;
      return;
    case KeyKind::Aes:
    case KeyKind::Seal:
      break;
  }
  fail(PXC_ERROR_UNSUPPORTED, "its type has no PKCS#11 object");
}

void Object::describePrivateUses() {
  std::vector<CK_MECHANISM_TYPE> allowed;
  for (const Mechanism& mechanism : mechanisms()) {
    if (mechanism.suits(key_, CKF_SIGN) == CKR_OK || mechanism.suits(key_, CKF_DECRYPT) == CKR_OK)
      allowed.push_back(mechanism.type);
  }
  setBytes(CKA_ALLOWED_MECHANISMS, bytesOf(allowed));
  setFlags({CKA_SIGN}, (key_.uses & PXC_VAULT_USE_SIGN) != 0);
  setFlags({CKA_DECRYPT}, findMechanism(CKM_RSA_PKCS_OAEP).suits(key_, CKF_DECRYPT) == CKR_OK);
  setFlags({CKA_SENSITIVE}, true);
  setFlags({CKA_EXTRACTABLE, CKA_SIGN_RECOVER, CKA_UNWRAP, CKA_WRAP_WITH_TRUSTED, CKA_ALWAYS_AUTHENTICATE},
           false);
  // The vault does not say whether a key was once in a file.
  setFlags({CKA_ALWAYS_SENSITIVE, CKA_NEVER_EXTRACTABLE}, false);
}

void Object::setFlags(std::initializer_list<CK_ATTRIBUTE_TYPE> types, bool flag) {
  for (const CK_ATTRIBUTE_TYPE type : types) attributes_[type] = {static_cast<CK_BBOOL>(flag)};
}

void Object::setNumber(CK_ATTRIBUTE_TYPE type, CK_ULONG number) {
  setBytes(type, viewOf(&number, sizeof number));
}

void Object::setBytes(CK_ATTRIBUTE_TYPE type, ByteView bytes) { append(attributes_[type], bytes); }

const pxc_vault_key_info& Object::privateKey() const {
  require(class_ == CKO_PRIVATE_KEY, CKR_KEY_FUNCTION_NOT_PERMITTED);
  return key_;
}

bool Object::matches(std::span<const CK_ATTRIBUTE> wanted) const {
  return std::ranges::all_of(wanted, [&](const CK_ATTRIBUTE& attribute) {
    const auto found = attributes_.find(attribute.type);
    return found != attributes_.end() &&
           std::ranges::equal(found->second, givenArray(static_cast<const uint8_t*>(attribute.pValue),
                                                        attribute.ulValueLen));
  });
}

CK_RV Object::readOne(CK_ATTRIBUTE& request) const {
  if (class_ == CKO_PRIVATE_KEY && std::ranges::count(secrets_, request.type) != 0)
    return CKR_ATTRIBUTE_SENSITIVE;
  const auto found = attributes_.find(request.type);
  if (found == attributes_.end()) return CKR_ATTRIBUTE_TYPE_INVALID;
  if (request.pValue != nullptr) {
    if (request.ulValueLen < found->second.size()) return CKR_BUFFER_TOO_SMALL;
    std::ranges::copy(found->second, static_cast<uint8_t*>(request.pValue));
  }
  request.ulValueLen = found->second.size();
  return CKR_OK;
}

void Object::read(std::span<CK_ATTRIBUTE> requests) const {
  CK_RV failure = CKR_OK;
  for (CK_ATTRIBUTE& request : requests) {
    const CK_RV result = readOne(request);
    if (result == CKR_OK) continue;
    request.ulValueLen = CK_UNAVAILABLE_INFORMATION;
    failure = result;
  }
  require(failure == CKR_OK, failure);
}

}  // namespace pxc::pkcs11
