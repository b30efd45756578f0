// The size of each of libpixelcrypt-vault's structs in its first release, on a 64-bit machine. None may
// change.
#pragma once

#include <pixelcrypt/vault.h>

#include "base/c_boundary.h"

namespace pxc {

template <>
inline constexpr size_t kReleasedSize<pxc_vault_key_info> = 880;
template <>
inline constexpr size_t kReleasedSize<pxc_vault_oaep> = 32;
template <>
inline constexpr size_t kReleasedSize<pxc_vault_options> = 32;
template <>
inline constexpr size_t kReleasedSize<pxc_vault_signing> = 24;

// These have no struct_size, so they can never grow.
static_assert(sizeof(pxc_vault_message) == 56 && sizeof(pxc_vault_bytes) == 16);

}  // namespace pxc
