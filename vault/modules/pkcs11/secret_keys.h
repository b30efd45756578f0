// New secret keys. The vault gives out no key, so the module itself holds the value of one that is
// extractable.
#pragma once

#include "vault/modules/pkcs11/creation.h"

namespace pxc::pkcs11 {

constexpr size_t kMaxSecretKeySize = 1024;

enum class Origin { Given, Generated, Derived, Unwrapped };

// The recipe holds the value, and has no key in the vault yet.
Recipe secretKeyOf(ByteView value, Template wanted, Origin origin);
Recipe generateSecretKey(vault::Control& vault, const CK_MECHANISM& request, Template wanted);
// Gives a recipe that holds a value its key in the vault, unless it has one.
void importSecretKey(vault::Control& vault, Recipe& recipe);

}  // namespace pxc::pkcs11
