#include "vault/daemon/object_change.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <set>

namespace pxc::vault {
namespace {

// Returns the key's name.
std::string keepKey(KeyTable::Keys& keys, pxc_vault_key id, uint32_t user) {
  const auto found = std::ranges::find(keys, id, [](const auto& key) { return key->record.id(); });
  if (found == keys.end() || (*found)->record.owner != user)
    fail(PXC_ERROR_NO_SUCH_KEY, "user {} does not own the key that the object belongs to", user);
  auto kept = std::make_shared<KeyEntry>(**found);
  kept->session.reset();
  *found = kept;
  return kept->record.name;
}

void checkQuota(const KeyTable::Objects& objects, uint32_t user) {
  size_t used = 0;
  for (const auto& [name, object] : objects) used += object->owner == user ? object->encodedSize() : 0;
  if (used > kMaxObjectBytesPerUser && user != geteuid())
    fail(PXC_ERROR_LIMIT, "a user may store {} MiB of certificates and other objects; delete some first",
         kMaxObjectBytesPerUser / kMiB);
}

}  // namespace

std::string applyObjectChange(ObjectChange change, uint32_t user, KeyTable::Keys& keys,
                              KeyTable::Objects& objects) {
  size_t removed = 0;
  for (const uint64_t id : change.removed) removed += objects.erase({user, id});
  std::set<pxc_vault_key> named;
  for (StoredObject& object : change.written) {
    object.owner = user;
    if (object.key != kNoKey) named.insert(object.key);
    const ObjectName name = object.name();
    objects[name] = std::make_shared<StoredObject>(std::move(object));
  }
  checkQuota(objects, user);
  std::vector<std::string> names;
  names.reserve(named.size());
  for (const pxc_vault_key id : named) names.push_back('"' + keepKey(keys, id, user) + '"');
  return fmt::format(R"(,"written":{},"removed":{},"keys":[{}])", change.written.size(), removed,
                     fmt::join(names, ","));
}

}  // namespace pxc::vault
