#include "vault/modules/pkcs11/creation.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/rsa.h>
#include <unistd.h>

#include "base/host_crypto.h"
#include "vault/algorithms/curve25519.h"
#include "vault/algorithms/ec.h"
#include "vault/algorithms/name.h"
#include "vault/algorithms/rsa.h"
#include "vault/modules/pkcs11/boundary.h"
#include "vault/modules/pkcs11/curves.h"
#include "vault/modules/pkcs11/der.h"
#include "vault/modules/pkcs11/mechanisms.h"
#include "vault/modules/pkcs11/secret_keys.h"

namespace pxc::pkcs11 {
namespace {

using vault::KeyDescription;

vault::BigNumber bigNumberOf(ByteView value) {
  require(value.size() <= PXC_VAULT_MAX_SIGNATURE + 1, CKR_ATTRIBUTE_VALUE_INVALID);
  vault::BigNumber number = vault::secretNumber();
  allocated(BN_bin2bn(value.data(), static_cast<int>(value.size()), number.get()));
  return number;
}

const Curve& curveIn(Template wanted, CK_KEY_TYPE type) {
  require(std::ranges::count(curves(), type, &Curve::keyType) != 0, CKR_ATTRIBUTE_VALUE_INVALID);
  return curveNamed(neededValue(wanted, CKA_EC_PARAMS), type);
}

const vault::EcCurve* weierstrassOf(const Curve& curve) {
  return vault::findEcCurve(vault::keyType(curve.type).kind);
}

vault::OpenSslKey rsaKeyIn(Template wanted, int parts) {
  static constexpr auto kNumbers = std::to_array<std::pair<CK_ATTRIBUTE_TYPE, const char*>>(
      {{CKA_MODULUS, OSSL_PKEY_PARAM_RSA_N},
       {CKA_PUBLIC_EXPONENT, OSSL_PKEY_PARAM_RSA_E},
       {CKA_PRIVATE_EXPONENT, OSSL_PKEY_PARAM_RSA_D},
       {CKA_PRIME_1, OSSL_PKEY_PARAM_RSA_FACTOR1},
       {CKA_PRIME_2, OSSL_PKEY_PARAM_RSA_FACTOR2},
       {CKA_EXPONENT_1, OSSL_PKEY_PARAM_RSA_EXPONENT1},
       {CKA_EXPONENT_2, OSSL_PKEY_PARAM_RSA_EXPONENT2},
       {CKA_COEFFICIENT, OSSL_PKEY_PARAM_RSA_COEFFICIENT1}});
  const vault::FieldList list(allocated(OSSL_PARAM_BLD_new()));
  std::vector<vault::BigNumber> numbers;
  for (const auto& [type, name] :
       std::span(kNumbers).first(parts == EVP_PKEY_KEYPAIR ? kNumbers.size() : 2)) {
    numbers.push_back(bigNumberOf(neededValue(wanted, type)));
    checkOpenSsl(OSSL_PARAM_BLD_push_BN(list.get(), name, numbers.back().get()), "take a key's number");
  }
  vault::OpenSslKey key = vault::keyFromFields("RSA", parts, list);
  require(key != nullptr, CKR_ATTRIBUTE_VALUE_INVALID);
  vault::keyPropertiesOf(key.get());
  return key;
}

Bytes publicKeyIn(Template wanted) {
  const CK_KEY_TYPE type = neededNumber(wanted, CKA_KEY_TYPE);
  if (type == CKK_RSA) return vault::publicKeyOf(rsaKeyIn(wanted, EVP_PKEY_PUBLIC_KEY).get());
  const Curve& curve = curveIn(wanted, type);
  const ByteView point = curve.pointIn(neededValue(wanted, CKA_EC_POINT)).value_or(ByteView());
  require(!point.empty(), CKR_ATTRIBUTE_VALUE_INVALID);
  const vault::EcCurve* weierstrass = weierstrassOf(curve);
  if (weierstrass == nullptr) return vault::publicKeyOf(vault::curve25519PublicKey(curve.type, point).get());
  require(point[0] == POINT_CONVERSION_UNCOMPRESSED, CKR_ATTRIBUTE_VALUE_INVALID);
  return weierstrass->publicKey(point.subspan(1));
}

vault::ClearKey privateKeyIn(Template wanted) {
  const CK_KEY_TYPE type = neededNumber(wanted, CKA_KEY_TYPE);
  if (type == CKK_RSA) return vault::clearKeyOf(rsaKeyIn(wanted, EVP_PKEY_KEYPAIR).get());
  const Curve& curve = curveIn(wanted, type);
  const ByteView value = neededValue(wanted, CKA_VALUE);
  const vault::EcCurve* weierstrass = weierstrassOf(curve);
  return weierstrass != nullptr ? weierstrass->clearKey(value) : vault::clearCurve25519Key(curve.type, value);
}

// A key's name is bound to it for good, where a label need be neither unique nor lasting.
KeyDescription makeKey(const Attributes& chosen,
                       const std::function<KeyDescription(const std::string&)>& make) {
  const ByteView bytes = chosen.bytes(CKA_LABEL);
  const std::string label(bytes.begin(), bytes.end());
  try {
    if (chosen.flag(CKA_TOKEN) && vault::isKeyName(label)) return make(label);
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_EXISTS) throw;
  }
  return make(fmt::format("pkcs11-{:016x}", vault::newObjectId()));
}

ObjectKind kindOf(CK_OBJECT_CLASS objectClass) {
  switch (objectClass) {
    case CKO_PRIVATE_KEY:
      return ObjectKind::PrivateKey;
    case CKO_PUBLIC_KEY:
      return ObjectKind::PublicKey;
    case CKO_CERTIFICATE:
      return ObjectKind::Certificate;
    case CKO_SECRET_KEY:
      return ObjectKind::SecretKey;
    case CKO_DATA:
      return ObjectKind::Data;
    default:
      throw Refusal(CKR_ATTRIBUTE_VALUE_INVALID);
  }
}

// The algorithms say why they refuse a value, which a result cannot.
template <typename Read>
auto readValue(Read&& read) {
  try {
    return read();
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_FORMAT && error.status() != PXC_ERROR_UNSUPPORTED) throw;
    report(error.what());
    throw Refusal(CKR_ATTRIBUTE_VALUE_INVALID);
  }
}

Recipe halfOfPair(Template wanted, CK_OBJECT_CLASS half, CK_KEY_TYPE type) {
  for (const auto& [attribute, number] : {std::pair(CKA_CLASS, half), std::pair(CKA_KEY_TYPE, type)})
    require(findNumber(wanted, attribute).value_or(number) == number, CKR_TEMPLATE_INCONSISTENT);
  for (const CK_ATTRIBUTE_TYPE generated : {CKA_MODULUS, CKA_PRIVATE_EXPONENT, CKA_EC_POINT, CKA_VALUE})
    require(!findValue(wanted, generated), CKR_TEMPLATE_INCONSISTENT);
  return newRecipe(kindOf(half), chosenIn(wanted, kindOf(half), Occasion::Creation));
}

vault::ClearKey generateRsaFor(Template publicKey) {
  const CK_ULONG bits = neededNumber(publicKey, CKA_MODULUS_BITS);
  require(bits >= vault::kMinRsaBits && bits <= vault::kMaxRsaBits, CKR_KEY_SIZE_RANGE);
  const std::optional<ByteView> exponent = findValue(publicKey, CKA_PUBLIC_EXPONENT);
  require(!exponent || BN_is_word(bigNumberOf(*exponent).get(), RSA_F4) == 1, CKR_ATTRIBUTE_VALUE_INVALID);
  return vault::generateRsa(static_cast<uint32_t>(bits));
}

}  // namespace

Recipe newRecipe(ObjectKind kind, Attributes chosen) {
  return {.name = {geteuid(), vault::newObjectId()}, .kind = kind, .chosen = std::move(chosen)};
}

KeyDescription importKey(vault::Control& vault, const Attributes& chosen, const vault::ClearKey& key) {
  return makeKey(chosen, [&](const std::string& name) {
    return vault.import(name, key.type, key.binding, key.material.view(), key.publicKey,
                        vault::Lifetime::Session);
  });
}

KeyDescription generateKey(vault::Control& vault, const Attributes& chosen, pxc_vault_key_type type,
                           uint32_t bits) {
  return makeKey(chosen, [&](const std::string& name) {
    return vault.generate(name, type, bits, vault::Lifetime::Session);
  });
}

bool asksForToken(Template wanted) {
  const ByteView flag = findValue(wanted, CKA_TOKEN).value_or(ByteView());
  return flag.size() == sizeof(CK_BBOOL) && flag[0] != CK_FALSE;
}

Recipe createObject(vault::Control& vault, Template wanted) {
  const ObjectKind kind = kindOf(neededNumber(wanted, CKA_CLASS));
  Recipe recipe = newRecipe(kind, chosenIn(wanted, kind, Occasion::Creation));
  switch (kind) {
    case ObjectKind::PrivateKey:
      recipe.key = importKey(vault, recipe.chosen, readValue([&] { return privateKeyIn(wanted); }));
      break;
    case ObjectKind::PublicKey:
      recipe.value = readValue([&] { return publicKeyIn(wanted); });
      break;
    case ObjectKind::Certificate:
      require(neededNumber(wanted, CKA_CERTIFICATE_TYPE) == CKC_X_509, CKR_ATTRIBUTE_VALUE_INVALID);
      append(recipe.value, neededValue(wanted, CKA_VALUE));
      readValue([&] { return partsOfCertificate(recipe.value); });
      break;
    case ObjectKind::SecretKey:
      return secretKeyOf(neededValue(wanted, CKA_VALUE), wanted, Origin::Given);
    case ObjectKind::Data:
      break;
  }
  return recipe;
}

std::array<Recipe, 2> generateKeyPair(vault::Control& vault, const CK_MECHANISM& request, Template publicKey,
                                      Template privateKey) {
  require((findMechanism(request.mechanism).info().flags & CKF_GENERATE_KEY_PAIR) != 0,
          CKR_MECHANISM_INVALID);
  requireNoParameters(request);
  const auto ofMechanism = std::ranges::find(curves(), request.mechanism, &Curve::generation);
  const CK_KEY_TYPE type = ofMechanism != curves().end() ? ofMechanism->keyType : CKK_RSA;
  std::array pair = {halfOfPair(publicKey, CKO_PUBLIC_KEY, type),
                     halfOfPair(privateKey, CKO_PRIVATE_KEY, type)};
  if (type == CKK_RSA) {
    pair[1].key = importKey(vault, pair[1].chosen, generateRsaFor(publicKey));
  } else {
    const Curve& curve = curveIn(publicKey, type);
    pair[1].key = generateKey(vault, pair[1].chosen, curve.type, curve.bits);
  }
  pair[0].key = pair[1].key;
  // Storing an object keeps its key.
  if (pair[0].isOnToken() && !pair[1].isOnToken()) pair[0] = Object(pair[0]).detached();
  return pair;
}

}  // namespace pxc::pkcs11
