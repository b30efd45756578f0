// A store's parts, and the checksum that tells damage from a wrong passphrase.
#pragma once

#include "base/bytes.h"

namespace pxc::vault {

// This exceeds a store of kMaxKeys keys, each with the longest fields, and kMaxObjectBytes.
constexpr uint64_t kMaxStoreSize = 48 * kMiB;

struct StoreParts {
  ByteView header;
  ByteView body;
  ByteView seal;
};

Bytes joinStore(const StoreParts& parts);
// Needs no key, and so authenticates nothing. Throws PXC_ERROR_FORMAT or PXC_ERROR_VERSION.
StoreParts splitStore(ByteView file);

}  // namespace pxc::vault
