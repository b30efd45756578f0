// For C++ that calls the vault's C API.
#pragma once

#include <pixelcrypt/vault.h>

#include "base/error.h"

namespace pxc {

// Throws the client's message.
inline void checkVault(pxc_status status) {
  if (status != PXC_OK) throw Error(status, pxc_vault_error_message());
}

}  // namespace pxc
