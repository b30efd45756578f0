// A store's body: its keys and its objects.
#pragma once

#include <pixelcrypt/vault.h>

#include <string>

#include "base/bytes.h"
#include "vault/protocol/key.h"
#include "vault/protocol/object.h"

namespace pxc::vault {

constexpr size_t kMaxKeys = 8000;
constexpr size_t kMaxGrants = 64;  // to users, and as many to groups
constexpr size_t kMaxObjectBytes = 16 * kMiB;

struct KeyRecord {
  std::string name;
  pxc_vault_key_type type;
  uint32_t owner;
  std::vector<uint32_t> users;  // those who are granted the key's use
  std::vector<uint32_t> groups;
  uint64_t created;    // in seconds since 1970
  Bytes publicKey;     // SubjectPublicKeyInfo in DER; none for a symmetric key
  WrappedKey wrapped;  // its binding has the label from withLabel()
  bool isLocal;        // the engine has generated it

  uint32_t uses() const { return wrapped.binding.uses; }
  pxc_vault_key id() const { return readBigEndian(viewOf(wrapped.nonce, sizeof(pxc_vault_key))); }
};

struct StoreContents {
  std::vector<KeyRecord> records;     // sorted by name
  std::vector<StoredObject> objects;  // sorted by owner and id
};

// What is to be saved, in any order.
struct ContentsView {
  std::vector<const KeyRecord*> records;
  std::vector<const StoredObject*> objects{};

  // Returns the lowest version of the format that holds it.
  uint16_t version() const;
};

ContentsView addressesOf(const StoreContents& contents);
// It throws rather than write what parseBody() would refuse.
Bytes encodeBody(ContentsView contents);
// Throws PXC_ERROR_FORMAT.
StoreContents parseBody(ByteView body);

}  // namespace pxc::vault
