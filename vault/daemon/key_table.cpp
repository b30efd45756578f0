#include "vault/daemon/key_table.h"

#include <algorithm>

#include "vault/algorithms/name.h"

namespace pxc::vault {
namespace {

std::string_view nameOfHeld(const std::shared_ptr<const HeldKey>& key) { return key->record.name; }

}  // namespace

bool HeldKey::isUsableBy(const Peer& peer) const {
  return peer.user == record.owner || std::ranges::count(record.users, peer.user) != 0 ||
         std::ranges::any_of(record.groups,
                             [&](uint32_t group) { return std::ranges::binary_search(peer.groups, group); });
}

KeyDescription HeldKey::describedTo(const Peer& peer) const {
  KeyDescription key{record.id(),   record.name,  record.type,    facts.bits,
                     record.uses(), record.owner, record.created, record.publicKey};
  if (peer.user == record.owner) {
    key.users = record.users;
    key.groups = record.groups;
  }
  return key;
}

KeyTable::KeyTable(Keys keys) : keys_(std::move(keys)) {
  std::ranges::sort(keys_, {}, nameOfHeld);
  for (const auto& key : keys_) {
    if (!byId_.emplace(key->record.id(), key.get()).second)
      fail(PXC_ERROR_INTERNAL, "key '{}' has another key's id", key->record.name);
  }
}

KeyTable::Keys::const_iterator KeyTable::firstAfter(std::string_view name) const {
  return std::ranges::upper_bound(keys_, name, {}, nameOfHeld);
}

const HeldKey* KeyTable::withId(pxc_vault_key id) const {
  const auto found = byId_.find(id);
  return found != byId_.end() ? found->second : nullptr;
}

const HeldKey* KeyTable::withName(std::string_view name) const {
  const auto found = std::ranges::lower_bound(keys_, name, {}, nameOfHeld);
  return found != keys_.end() && nameOfHeld(*found) == name ? found->get() : nullptr;
}

const HeldKey& KeyTable::resolve(const Peer& peer, std::string_view name, std::optional<uint32_t> owner,
                                 bool seesAll) const {
  checkKeyName(name);
  const HeldKey* key = withName(name);
  if (key == nullptr || !(seesAll || key->isUsableBy(peer))) {
    fail(PXC_ERROR_NO_SUCH_KEY,
         "there is no key '{}' that user {} may use; see 'pixelcrypt-vault list', or have its owner grant it",
         name, peer.user);
  }
  // Anyone can take a free name, and grant that key to the peer.
  const uint32_t actual = key->record.owner;
  if (owner ? actual != *owner : actual != peer.user && actual != 0) {
    fail(PXC_ERROR_NO_SUCH_KEY,
         "key '{0}' belongs to user {1}, not to {2}; if that is the key you mean, name it {1}/{0}", name,
         actual, owner ? fmt::format("user {}", *owner) : "you or root");
  }
  return *key;
}

std::shared_ptr<const KeyTable> CurrentKeys::get() const {
  const std::lock_guard lock(mutex_);
  return table_;
}

void CurrentKeys::set(std::shared_ptr<const KeyTable> table) {
  const std::lock_guard lock(mutex_);
  table_.swap(table);
}

}  // namespace pxc::vault
