// The keys at one moment. A change makes a new table, and a job keeps the one that it began with.
#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include "vault/algorithms/algorithm.h"
#include "vault/daemon/peer.h"
#include "vault/protocol/descriptions.h"
#include "vault/store/record.h"

namespace pxc::vault {

struct HeldKey {
  KeyRecord record;
  PublicFacts facts;
  // Where the engine has it. No other key gets that index while this pointer has an owner.
  std::shared_ptr<const uint32_t> index;

  bool isUsableBy(const Peer& peer) const;
  KeyDescription describedTo(const Peer& peer) const;
};

class KeyTable {
 public:
  using Keys = std::vector<std::shared_ptr<const HeldKey>>;

  explicit KeyTable(Keys keys);

  // In the order of their names.
  const Keys& keys() const { return keys_; }
  Keys::const_iterator firstAfter(std::string_view name) const;
  // Null if there is none.
  const HeldKey* withId(pxc_vault_key id) const;
  const HeldKey* withName(std::string_view name) const;
  // With no owner, it must be the peer's own or root's. Throws PXC_ERROR_NO_SUCH_KEY, in the same words
  // whether the key is missing or, unless the peer `seesAll`, one that it may not use.
  const HeldKey& resolve(const Peer& peer, std::string_view name, std::optional<uint32_t> owner,
                         bool seesAll = false) const;

 private:
  Keys keys_;
  std::unordered_map<pxc_vault_key, const HeldKey*> byId_;
};

// Any thread may call.
class CurrentKeys {
 public:
  std::shared_ptr<const KeyTable> get() const;
  void set(std::shared_ptr<const KeyTable> table);

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const KeyTable> table_;
};

}  // namespace pxc::vault
