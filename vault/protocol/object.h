// What the vault holds beside keys: certificates and PKCS#11's other objects. None of it is secret.
#pragma once

#include <pixelcrypt/vault.h>

#include "base/wire.h"

namespace pxc::vault {

enum class ObjectKind : uint8_t { PrivateKey = 1, PublicKey = 2, Certificate = 3, Data = 4, SecretKey = 5 };

// Whether the object stands for a key of the vault's, and does not only go with one.
constexpr bool isKeyItself(ObjectKind kind) {
  return kind == ObjectKind::PrivateKey || kind == ObjectKind::SecretKey;
}

constexpr size_t kMaxObjectSize = 64 * kKiB;
constexpr pxc_vault_key kNoKey = 0;

// Each owner numbers its own objects, from 1 up.
using ObjectName = std::pair<uint32_t, uint64_t>;

struct StoredObject {
  uint32_t owner;
  uint64_t id;
  ObjectKind kind;
  // Those who may use this key see the object, and it is deleted with the key. A private or secret key object
  // has one.
  pxc_vault_key key;
  Bytes value;       // a certificate or a SubjectPublicKeyInfo, in DER
  Bytes attributes;  // those that a program has chosen; only the PKCS#11 module reads them

  ObjectName name() const { return {owner, id}; }
  size_t encodedSize() const { return 29 + value.size() + attributes.size(); }
};

// It is made whole or not at all, and only to the caller's own objects.
struct ObjectChange {
  std::vector<uint64_t> removed;
  std::vector<StoredObject> written;
};

// The encoders throw PXC_ERROR_LIMIT for an object that is too large.
void appendObject(Bytes& to, const StoredObject& object);
Bytes encode(const ObjectChange& change);
// Reads objects up to the reader's end.
std::vector<StoredObject> readObjects(WireReader& reader);
ObjectChange readObjectChange(WireReader reader);

}  // namespace pxc::vault
