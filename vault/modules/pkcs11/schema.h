// Which attributes each class of object has, and when a program may choose them.
#pragma once

#include "vault/modules/pkcs11/attributes.h"
#include "vault/protocol/object.h"

namespace pxc::pkcs11 {

using vault::ObjectKind;

enum class Occasion { Creation, Copy, Change };

// Returns the attributes that the template chooses. Those that make up a new object's value are checked for
// their size, and left in the template, so that no secret is copied.
Attributes chosenIn(Template wanted, ObjectKind kind, Occasion occasion);
// Has each attribute that can be chosen, and those whose value is the same for all objects of the kind.
Attributes defaultsOf(ObjectKind kind);

// docs/vault-format.md has the stored form. The decoder throws PXC_ERROR_FORMAT.
Bytes encodeChosen(const Attributes& chosen, ObjectKind kind);
Attributes decodeChosen(ByteView bytes, ObjectKind kind);

}  // namespace pxc::pkcs11
