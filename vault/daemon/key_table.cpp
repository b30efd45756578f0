#include "vault/daemon/key_table.h"

#include <algorithm>

#include "vault/algorithms/name.h"

namespace pxc::vault {
namespace {

std::string_view nameOfEntry(const std::shared_ptr<const KeyEntry>& key) { return key->record.name; }

}  // namespace

bool KeyEntry::isUsableBy(const Peer& peer) const {
  if (hasLapsed()) return false;
  return peer.user == record.owner || std::ranges::count(record.users, peer.user) != 0 ||
         std::ranges::any_of(record.groups,
                             [&](uint32_t group) { return std::ranges::binary_search(peer.groups, group); });
}

KeyDescription KeyEntry::describedTo(const Peer& peer) const {
  KeyDescription key{record.id(),   record.name,  record.type,    properties.bits,
                     record.uses(), record.owner, record.created, record.publicKey};
  key.isLocal = record.isLocal;
  if (peer.user == record.owner) {
    key.users = record.users;
    key.groups = record.groups;
  }
  return key;
}

KeyTable::KeyTable(Keys keys, Objects objects) : keys_(std::move(keys)), objects_(std::move(objects)) {
  std::ranges::sort(keys_, {}, nameOfEntry);
  for (const auto& key : keys_) {
    if (!byId_.emplace(key->record.id(), key.get()).second)
      fail(PXC_ERROR_INTERNAL, "key '{}' has another key's id", key->record.name);
  }
}

ContentsView KeyTable::stored() const {
  ContentsView contents;
  for (const auto& key : keys_) {
    if (!key->session) contents.records.push_back(&key->record);
  }
  for (const auto& [name, object] : objects_) contents.objects.push_back(object.get());
  return contents;
}

KeyTable::Keys::const_iterator KeyTable::firstAfter(std::string_view name) const {
  return std::ranges::upper_bound(keys_, name, {}, nameOfEntry);
}

const KeyEntry* KeyTable::withId(pxc_vault_key id) const {
  const auto found = byId_.find(id);
  return found != byId_.end() ? found->second : nullptr;
}

const KeyEntry* KeyTable::withName(std::string_view name) const {
  const auto found = std::ranges::lower_bound(keys_, name, {}, nameOfEntry);
  return found != keys_.end() && nameOfEntry(*found) == name ? found->get() : nullptr;
}

const KeyEntry& KeyTable::resolve(const Peer& peer, std::string_view name, std::optional<uint32_t> owner,
                                  bool seesAll) const {
  checkKeyName(name);
  const KeyEntry* key = withName(name);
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
