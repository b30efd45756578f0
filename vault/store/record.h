// One key of the store.
#pragma once

#include <pixelcrypt/vault.h>

#include <string>

#include "base/bytes.h"
#include "vault/protocol/key.h"

namespace pxc::vault {

constexpr size_t kMaxKeys = 8000;
constexpr size_t kMaxGrants = 64;  // to users, and as many to groups

struct KeyRecord {
  std::string name;
  pxc_vault_key_type type;
  uint32_t owner;
  std::vector<uint32_t> users;  // those who are granted the key's use
  std::vector<uint32_t> groups;
  uint64_t created;    // in seconds since 1970
  Bytes publicKey;     // SubjectPublicKeyInfo in DER; none for AES
  WrappedKey wrapped;  // its binding has the label from withLabel()

  uint32_t uses() const { return wrapped.binding.uses; }
  pxc_vault_key id() const { return readBigEndian(viewOf(wrapped.nonce, sizeof(pxc_vault_key))); }
};

std::vector<const KeyRecord*> addressesOf(const std::vector<KeyRecord>& records);
// Encodes a store's body from records in any order. It throws rather than write what parseRecords() would
// refuse.
Bytes encodeRecords(std::vector<const KeyRecord*> records);
// Throws PXC_ERROR_FORMAT.
std::vector<KeyRecord> parseRecords(ByteView body);

}  // namespace pxc::vault
