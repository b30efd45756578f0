// An immutable snapshot of the keys and objects. A change makes a new table, and a job keeps the one that it
// began with.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "vault/algorithms/algorithm.h"
#include "vault/daemon/peer.h"
#include "vault/protocol/descriptions.h"
#include "vault/store/record.h"

namespace pxc::vault {

struct KeyEntry {
  KeyRecord record;
  KeyProperties properties;
  // The key's index in the engine. No other key gets that index while this pointer has an owner.
  std::shared_ptr<const uint32_t> index;
  // Set for a session key, which is not stored, and lapses once this has expired.
  std::optional<std::weak_ptr<const void>> session{};

  bool hasLapsed() const { return session && session->expired(); }
  bool isUsableBy(const Peer& peer) const;
  KeyDescription describedTo(const Peer& peer) const;
};

class KeyTable {
 public:
  using Keys = std::vector<std::shared_ptr<const KeyEntry>>;
  using Objects = std::map<ObjectName, std::shared_ptr<const StoredObject>>;

  KeyTable(Keys keys, Objects objects);

  // The keys are sorted by name.
  const Keys& keys() const { return keys_; }
  const Objects& objects() const { return objects_; }
  ContentsView stored() const;
  Keys::const_iterator firstAfter(std::string_view name) const;
  // These two return null if there is no such key.
  const KeyEntry* withId(pxc_vault_key id) const;
  const KeyEntry* withName(std::string_view name) const;
  // If no owner is given, the key must be the peer's own or root's. Throws PXC_ERROR_NO_SUCH_KEY, with the
  // same message for a missing key and for one that the peer may not use. `seesAll` lifts the check of use.
  const KeyEntry& resolve(const Peer& peer, std::string_view name, std::optional<uint32_t> owner,
                          bool seesAll = false) const;

 private:
  Keys keys_;
  Objects objects_;
  std::unordered_map<pxc_vault_key, const KeyEntry*> byId_;
};

// Holds the latest table. It is thread-safe.
class CurrentKeys {
 public:
  std::shared_ptr<const KeyTable> get() const;
  void set(std::shared_ptr<const KeyTable> table);

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const KeyTable> table_;
};

}  // namespace pxc::vault
