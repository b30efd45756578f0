// Error checking for C++ code that calls the vault's C API.
#pragma once

#include <pixelcrypt/vault.h>

#include "base/error.h"

namespace pxc {

// Throws a failed status with pxc_vault_error_message().
inline void checkVault(pxc_status status) {
  if (status != PXC_OK) throw Error(status, pxc_vault_error_message());
}

}  // namespace pxc
