#include "vault/modules/pkcs11/secret_keys.h"

#include "base/host_crypto.h"
#include "vault/algorithms/aes.h"
#include "vault/algorithms/hmac.h"
#include "vault/modules/pkcs11/mechanisms.h"

namespace pxc::pkcs11 {
namespace {

bool isAes(const Recipe& recipe) {
  return recipe.chosen.numbers(CKA_KEY_TYPE) == std::vector<CK_ULONG>{CKK_AES};
}

Recipe secretRecipe(Template wanted, CK_KEY_TYPE type, size_t size, Origin origin) {
  require(findNumber(wanted, CKA_CLASS).value_or(CKO_SECRET_KEY) == CKO_SECRET_KEY &&
              findNumber(wanted, CKA_VALUE_LEN).value_or(size) == size &&
              (origin == Origin::Given || !findValue(wanted, CKA_VALUE)),
          CKR_TEMPLATE_INCONSISTENT);
  require(type == CKK_AES || type == CKK_GENERIC_SECRET || type == CKK_SHA256_HMAC,
          CKR_ATTRIBUTE_VALUE_INVALID);
  require(type == CKK_AES ? size == 16 || size == 24 || size == 32 : size >= 1 && size <= kMaxSecretKeySize,
          origin == Origin::Unwrapped ? CKR_WRAPPED_KEY_LEN_RANGE
          : origin == Origin::Given   ? CKR_ATTRIBUTE_VALUE_INVALID
                                      : CKR_KEY_SIZE_RANGE);
  Attributes chosen = chosenIn(wanted, ObjectKind::SecretKey, Occasion::Creation);
  chosen.setNumber(CKA_KEY_TYPE, type);
  chosen.setNumber(CKA_VALUE_LEN, size);
  // Java reads a shared secret without saying that it will, and so does a program that calls a key not
  // sensitive.
  if (origin == Origin::Derived && !chosen.flag(CKA_TOKEN) && !chosen.has(CKA_SENSITIVE))
    chosen.setFlags({CKA_SENSITIVE}, false);
  if (chosen.has(CKA_SENSITIVE) && !chosen.flag(CKA_SENSITIVE) && !chosen.flag(CKA_TOKEN) &&
      !chosen.has(CKA_EXTRACTABLE))
    chosen.setFlags({CKA_EXTRACTABLE}, true);
  return newRecipe(ObjectKind::SecretKey, std::move(chosen));
}

}  // namespace

Recipe secretKeyOf(ByteView value, Template wanted, Origin origin) {
  const CK_KEY_TYPE type = origin == Origin::Derived
                               ? findNumber(wanted, CKA_KEY_TYPE).value_or(CKK_GENERIC_SECRET)
                               : neededNumber(wanted, CKA_KEY_TYPE);
  Recipe recipe = secretRecipe(wanted, type, value.size(), origin);
  recipe.secret = std::make_shared<Secret>(Secret::copyOf(value));
  return recipe;
}

Recipe generateSecretKey(vault::Control& vault, const CK_MECHANISM& request, Template wanted) {
  const Scheme scheme = findMechanism(request.mechanism).scheme;
  require(scheme == Scheme::AesGeneration || scheme == Scheme::SecretGeneration, CKR_MECHANISM_INVALID);
  requireNoParameters(request);
  const bool makesAes = scheme == Scheme::AesGeneration;
  const CK_KEY_TYPE type = findNumber(wanted, CKA_KEY_TYPE).value_or(makesAes ? CKK_AES : CKK_GENERIC_SECRET);
  require(makesAes ? type == CKK_AES : type == CKK_GENERIC_SECRET || type == CKK_SHA256_HMAC,
          CKR_TEMPLATE_INCONSISTENT);
  const CK_ULONG size = neededNumber(wanted, CKA_VALUE_LEN);
  require(size <= kMaxHmacKeySize, CKR_KEY_SIZE_RANGE);
  Recipe recipe = secretRecipe(wanted, type, size, Origin::Generated);
  if (recipe.chosen.flag(CKA_EXTRACTABLE)) {
    Secret value(size);
    fillFromKernel(value.bytes());
    recipe.secret = std::make_shared<Secret>(std::move(value));
  } else {
    recipe.key = generateKey(vault, recipe.chosen, makesAes ? PXC_VAULT_AES : PXC_VAULT_HMAC_SHA256,
                             static_cast<uint32_t>(8 * size));
  }
  return recipe;
}

void importSecretKey(vault::Control& vault, Recipe& recipe) {
  if (recipe.key) return;
  const ByteView value = recipe.secret->view();
  recipe.key =
      importKey(vault, recipe.chosen,
                isAes(recipe) ? vault::ClearKey{PXC_VAULT_AES,
                                                vault::aesBinding(static_cast<uint32_t>(8 * value.size())),
                                                Secret::copyOf(value)}
                              : vault::clearHmacKey(value));
}

}  // namespace pxc::pkcs11
