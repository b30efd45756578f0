// The start of a store: its version, and the master key under the passphrase.
#pragma once

#include "base/secret.h"

namespace pxc::vault {

// scrypt's cost parameters. The default needs 128 MiB.
struct ScryptCost {
  uint8_t logN = 17;
  uint8_t r = 8;
  uint8_t p = 1;
};

constexpr std::string_view kStoreMagic = "pxcvault";
constexpr size_t kStoreHeaderSize = 105;

// Each header gets a new salt.
Bytes makeStoreHeader(ByteView masterKey, ByteView passphrase, ScryptCost cost);
Bytes withStoreVersion(ByteView header, uint16_t version);
// Throws PXC_ERROR_FORMAT or PXC_ERROR_VERSION unless the file, which may hold anything, starts as a store
// that this release reads.
void checkStoreVersion(ByteView file);
// Whether the path is a regular file that starts as a store does.
bool isVaultStore(const std::string& path);
// Throws PXC_ERROR_FORMAT if the cost is out of bounds.
ScryptCost costOf(ByteView header);
// Throws PXC_ERROR_WRONG_KEY.
Secret masterKeyOf(ByteView header, ByteView passphrase);

}  // namespace pxc::vault
