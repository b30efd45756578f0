#include "vault/modules/pkcs11/creation.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/rsa.h>
#include <unistd.h>

#include <cstring>

#include "base/host_crypto.h"
#include "vault/algorithms/name.h"
#include "vault/algorithms/p256.h"
#include "vault/algorithms/rsa.h"
#include "vault/modules/pkcs11/boundary.h"
#include "vault/modules/pkcs11/der.h"
#include "vault/modules/pkcs11/mechanisms.h"
#include "vault/protocol/der.h"

namespace pxc::pkcs11 {
namespace {

using vault::KeyDescription;

std::optional<ByteView> findValue(Template wanted, CK_ATTRIBUTE_TYPE type) {
  std::optional<ByteView> found;
  for (const CK_ATTRIBUTE& attribute : wanted) {
    if (attribute.type != type) continue;
    require(!found || std::ranges::equal(*found, valueOf(attribute)), CKR_TEMPLATE_INCONSISTENT);
    found = valueOf(attribute);
  }
  return found;
}

ByteView neededValue(Template wanted, CK_ATTRIBUTE_TYPE type) {
  if (const std::optional<ByteView> found = findValue(wanted, type)) return *found;
  throw Refusal(CKR_TEMPLATE_INCOMPLETE);
}

CK_ULONG neededNumber(Template wanted, CK_ATTRIBUTE_TYPE type) {
  const ByteView value = neededValue(wanted, type);
  CK_ULONG number = 0;
  require(value.size() == sizeof number, CKR_ATTRIBUTE_VALUE_INVALID);
  std::memcpy(&number, value.data(), sizeof number);
  return number;
}

vault::BigNumber bigNumberOf(ByteView value) {
  require(value.size() <= PXC_VAULT_MAX_SIGNATURE + 1, CKR_ATTRIBUTE_VALUE_INVALID);
  vault::BigNumber number = vault::secretNumber();
  allocated(BN_bin2bn(value.data(), static_cast<int>(value.size()), number.get()));
  return number;
}

void requireP256(Template wanted) {
  require(std::ranges::equal(neededValue(wanted, CKA_EC_PARAMS), curveInDer()), CKR_CURVE_NOT_SUPPORTED);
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

// The standard wraps a point in an octet string, and some programs do not.
Bytes ecPublicKeyIn(Template wanted) {
  requireP256(wanted);
  ByteView point = neededValue(wanted, CKA_EC_POINT);
  if (point.size() != 65) point = vault::takeElement(point, V_ASN1_OCTET_STRING).value_or(ByteView());
  require(point.size() == 65 && point[0] == POINT_CONVERSION_UNCOMPRESSED, CKR_ATTRIBUTE_VALUE_INVALID);
  return vault::p256PublicKey(point.last<64>());
}

Bytes publicKeyIn(Template wanted) {
  const CK_KEY_TYPE type = neededNumber(wanted, CKA_KEY_TYPE);
  if (type == CKK_EC) return ecPublicKeyIn(wanted);
  require(type == CKK_RSA, CKR_ATTRIBUTE_VALUE_INVALID);
  return vault::publicKeyOf(rsaKeyIn(wanted, EVP_PKEY_PUBLIC_KEY).get());
}

vault::ClearKey privateKeyIn(Template wanted) {
  const CK_KEY_TYPE type = neededNumber(wanted, CKA_KEY_TYPE);
  if (type == CKK_RSA) return vault::clearKeyOf(rsaKeyIn(wanted, EVP_PKEY_KEYPAIR).get());
  require(type == CKK_EC, CKR_ATTRIBUTE_VALUE_INVALID);
  requireP256(wanted);
  return vault::clearP256Of(neededValue(wanted, CKA_VALUE));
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

KeyDescription importKey(vault::Control& vault, const Attributes& chosen, const vault::ClearKey& key) {
  return makeKey(chosen, [&](const std::string& name) {
    return vault.import(name, key.type, key.binding, key.material.view(), key.publicKey,
                        vault::Lifetime::Session);
  });
}

ObjectKind kindOf(CK_OBJECT_CLASS objectClass) {
  switch (objectClass) {
    case CKO_PRIVATE_KEY:
      return ObjectKind::PrivateKey;
    case CKO_PUBLIC_KEY:
      return ObjectKind::PublicKey;
    case CKO_CERTIFICATE:
      return ObjectKind::Certificate;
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
    require(!findValue(wanted, attribute) || neededNumber(wanted, attribute) == number,
            CKR_TEMPLATE_INCONSISTENT);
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
    case ObjectKind::Data:
      break;
  }
  return recipe;
}

std::array<Recipe, 2> generateKeyPair(vault::Control& vault, const CK_MECHANISM& request, Template publicKey,
                                      Template privateKey) {
  const Scheme scheme = findMechanism(request.mechanism).scheme;
  require(scheme == Scheme::RsaGeneration || scheme == Scheme::EcGeneration, CKR_MECHANISM_INVALID);
  require(request.ulParameterLen == 0, CKR_MECHANISM_PARAM_INVALID);
  const CK_KEY_TYPE type = scheme == Scheme::RsaGeneration ? CKK_RSA : CKK_EC;
  std::array pair = {halfOfPair(publicKey, CKO_PUBLIC_KEY, type),
                     halfOfPair(privateKey, CKO_PRIVATE_KEY, type)};
  if (type == CKK_EC) requireP256(publicKey);
  const auto generateP256 = [&](const std::string& name) {
    return vault.generate(name, PXC_VAULT_P256, 256, vault::Lifetime::Session);
  };
  pair[0].key = pair[1].key = type == CKK_RSA ? importKey(vault, pair[1].chosen, generateRsaFor(publicKey))
                                              : makeKey(pair[1].chosen, generateP256);
  // Storing an object keeps its key.
  if (pair[0].isOnToken() && !pair[1].isOnToken()) pair[0] = Object(pair[0]).detached();
  return pair;
}

}  // namespace pxc::pkcs11
