// What the library, its slot and its token say of themselves.
#pragma once

#include "vault/modules/pkcs11/token.h"

namespace pxc::pkcs11 {

constexpr CK_VERSION kStandardVersion = {2, 40};

CK_INFO describeLibrary();
CK_SLOT_INFO describeSlot();
CK_TOKEN_INFO describeToken(const Token& token);

}  // namespace pxc::pkcs11
