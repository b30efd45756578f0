// The standard's functions that generate, derive, wrap and unwrap secret keys.
#include <openssl/ec.h>

#include "vault/modules/pkcs11/curves.h"
#include "vault/modules/pkcs11/functions.h"
#include "vault/modules/pkcs11/mechanisms.h"
#include "vault/modules/pkcs11/secret_keys.h"

namespace pxc::pkcs11 {
namespace {

using Refusals = std::initializer_list<std::pair<CK_RV, CK_RV>>;

// The standard has results of its own for wrapping and unwrapping.
template <typename Action>
auto renamingRefusals(Refusals renamed, Action&& action) {
  try {
    return action();
  } catch (const std::exception&) {
    const CK_RV result = resultOfException();
    const auto* found = std::ranges::find(renamed, result, &std::pair<CK_RV, CK_RV>::first);
    throw Refusal(found != renamed.end() ? found->second : result);
  }
}

void generateSecret(CK_SESSION_HANDLE handle, CK_MECHANISM* request, CK_ATTRIBUTE* attributes, CK_ULONG size,
                    CK_OBJECT_HANDLE* key) {
  const Caller caller = callerIn(handle);
  CK_OBJECT_HANDLE& made = given(key);
  const Template wanted = givenTemplate(attributes, size);
  made = token().objects().make(caller, wanted, [&](vault::Control& vault) {
    return generateSecretKey(vault, given(request), wanted);
  });
}

Secret agreedKey(const vault::KeyDescription& key, const EcdhParameters& ecdh, std::optional<CK_ULONG> size) {
  const Curve& curve = *findCurve(key.type);
  const std::optional<ByteView> peer = curve.pointIn(ecdh.peer);
  if (!peer || (curve.keyType == CKK_EC && peer->front() != POINT_CONVERSION_UNCOMPRESSED))
    throw Refusal(CKR_MECHANISM_PARAM_INVALID);
  Secret secret(curve.bits / 8);
  const bool hasKdf = ecdh.kdfHash != PXC_VAULT_NO_HASH;
  const size_t keySize = size.value_or(secret.view().size());
  require(keySize >= 1 && keySize <= (hasKdf ? kMaxSecretKeySize : secret.view().size()), CKR_KEY_SIZE_RANGE);
  token().keyring().run({vault::Operation::Derive}, key.id, *peer, secret.bytes());
  // The standard cuts a raw secret at its leading end.
  if (!hasKdf) return Secret::copyOf(secret.view().last(keySize));
  Secret derived(keySize);
  plugin::deriveX963(nullptr, vault::knownHash(ecdh.kdfHash).name, secret.view(), ecdh.sharedInfo,
                     derived.bytes());
  return derived;
}

void deriveKey(CK_SESSION_HANDLE handle, CK_MECHANISM* request, CK_OBJECT_HANDLE base,
               CK_ATTRIBUTE* attributes, CK_ULONG size, CK_OBJECT_HANDLE* key) {
  const Caller caller = callerIn(handle);
  CK_OBJECT_HANDLE& made = given(key);
  const Template wanted = givenTemplate(attributes, size);
  const vault::KeyDescription own = token().objects().keyFor(base, CKA_DERIVE, given(request).mechanism);
  made = token().objects().make(caller, wanted, [&](vault::Control& /*vault*/) {
    return secretKeyOf(agreedKey(own, ecdhOf(*request), findNumber(wanted, CKA_VALUE_LEN)).view(), wanted,
                       Origin::Derived);
  });
}

void wrapKey(CK_SESSION_HANDLE handle, CK_MECHANISM* request, CK_OBJECT_HANDLE wrappingKey,
             CK_OBJECT_HANDLE key, CK_BYTE* wrapped, CK_ULONG* length) {
  token().session(handle);
  const Encryption encryption = renamingRefusals(
      {{CKR_KEY_HANDLE_INVALID, CKR_WRAPPING_KEY_HANDLE_INVALID},
       {CKR_KEY_TYPE_INCONSISTENT, CKR_WRAPPING_KEY_TYPE_INCONSISTENT}},
      [&] {
        return Encryption(given(request),
                          token().objects().keyFor(wrappingKey, CKA_WRAP, given(request).mechanism));
      });
  const SharedObject object = token().objects().object(key, CKR_KEY_HANDLE_INVALID);
  const Recipe& recipe = object->recipe();
  require(vault::isKeyItself(recipe.kind), CKR_KEY_NOT_WRAPPABLE);
  require(recipe.secret != nullptr, CKR_KEY_UNEXTRACTABLE);
  // No key can be marked as trusted, since the token has no security officer.
  require(!recipe.chosen.flag(CKA_WRAP_WITH_TRUSTED), CKR_KEY_NOT_WRAPPABLE);
  renamingRefusals({{CKR_DATA_LEN_RANGE, CKR_KEY_SIZE_RANGE}}, [&] {
    return encryption.finish(token().keyring(), recipe.secret->view(), {wrapped, length});
  });
}

void unwrapKey(CK_SESSION_HANDLE handle, CK_MECHANISM* request, CK_OBJECT_HANDLE unwrappingKey,
               CK_BYTE* wrapped, CK_ULONG wrappedSize, CK_ATTRIBUTE* attributes, CK_ULONG size,
               CK_OBJECT_HANDLE* key) {
  const Caller caller = callerIn(handle);
  CK_OBJECT_HANDLE& made = given(key);
  const Template wanted = givenTemplate(attributes, size);
  const WipedBytes value = renamingRefusals(
      {{CKR_KEY_HANDLE_INVALID, CKR_UNWRAPPING_KEY_HANDLE_INVALID},
       {CKR_KEY_TYPE_INCONSISTENT, CKR_UNWRAPPING_KEY_TYPE_INCONSISTENT},
       {CKR_ENCRYPTED_DATA_INVALID, CKR_WRAPPED_KEY_INVALID},
       {CKR_ENCRYPTED_DATA_LEN_RANGE, CKR_WRAPPED_KEY_LEN_RANGE}},
      [&] {
        return Decryption(given(request),
                          token().objects().keyFor(unwrappingKey, CKA_UNWRAP, given(request).mechanism))
            .transform(token().keyring(), givenArray(wrapped, wrappedSize));
      });
  made = token().objects().make(caller, wanted, [&](vault::Control& /*vault*/) {
    return secretKeyOf(value.bytes, wanted, Origin::Unwrapped);
  });
}

}  // namespace

void addSecretKeyFunctions(CK_FUNCTION_LIST& list) {
  list.C_GenerateKey = guarded<generateSecret>;
  list.C_DeriveKey = guarded<deriveKey>;
  list.C_WrapKey = guarded<wrapKey>;
  list.C_UnwrapKey = guarded<unwrapKey>;
}

}  // namespace pxc::pkcs11
