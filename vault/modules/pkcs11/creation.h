// New objects, from templates. A private or secret key goes into the vault as a session key, which storing
// its object keeps.
#pragma once

#include <array>

#include "vault/algorithms/algorithm.h"
#include "vault/client/control.h"
#include "vault/modules/pkcs11/object.h"

namespace pxc::pkcs11 {

// It has a new name of the caller's own.
Recipe newRecipe(ObjectKind kind, Attributes chosen);
// Reads CKA_TOKEN, before anything is made.
bool asksForToken(Template wanted);

vault::KeyDescription importKey(vault::Control& vault, const Attributes& chosen, const vault::ClearKey& key);
vault::KeyDescription generateKey(vault::Control& vault, const Attributes& chosen, pxc_vault_key_type type,
                                  uint32_t bits);

Recipe createObject(vault::Control& vault, Template wanted);
// Returns the public key, and then the private one.
std::array<Recipe, 2> generateKeyPair(vault::Control& vault, const CK_MECHANISM& request, Template publicKey,
                                      Template privateKey);

}  // namespace pxc::pkcs11
