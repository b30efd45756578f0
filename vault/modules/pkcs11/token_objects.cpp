#include "vault/modules/pkcs11/token_objects.h"

#include <unistd.h>

#include <cstdlib>

#include "vault/modules/pkcs11/boundary.h"

namespace pxc::pkcs11 {
namespace {

// Anyone can grant a key to the caller, and ssh-keygen would print it for authorized_keys among the caller's
// own.
bool isTrusted(uint32_t owner) {
  const char* named = secure_getenv("PIXELCRYPT_VAULT_KEY_OWNER");
  return owner == geteuid() || owner == 0 || (named != nullptr && named == std::to_string(owner));
}

bool standsForKey(const SharedObject& object) { return isKeyItself(object->recipe().kind); }

}  // namespace

TokenObjects::TokenObjects(vault::Control& vault) : vault_(vault) {
  const std::vector<vault::KeyDescription> keys = vault.list();
  std::vector<vault::StoredObject> stored = vault.listObjects();
  std::map<pxc_vault_key, const vault::KeyDescription*> byId;
  for (const vault::KeyDescription& key : keys) {
    byId[key.id] = &key;
    implied_.insert(key.id);
  }
  std::set<vault::ObjectName> names;
  for (const vault::StoredObject& object : stored) {
    names.insert(object.name());
    if (isKeyItself(object.kind)) implied_.erase(object.key);
  }
  for (const vault::KeyDescription& key : keys) {
    if (!implied_.contains(key.id)) continue;
    const bool isPair = !key.publicKey.empty();
    add({key.owner, key.id, isPair ? ObjectKind::PrivateKey : ObjectKind::SecretKey, key.id}, &key);
    if (isPair && !names.contains({key.owner, ~key.id}))
      add({key.owner, ~key.id, ObjectKind::PublicKey, key.id}, &key);
  }
  // Private keys come first, since the others take their ids.
  std::ranges::stable_sort(stored, {}, &vault::StoredObject::kind);
  for (const vault::StoredObject& object : stored) {
    if (object.key == vault::kNoKey || byId[object.key] != nullptr) add(object, byId[object.key]);
  }
}

void TokenObjects::add(const vault::StoredObject& stored, const vault::KeyDescription* key) {
  if (!isTrusted(stored.owner) || stored.kind < ObjectKind::PrivateKey || stored.kind > ObjectKind::SecretKey)
    return;
  try {
    Recipe recipe{stored.name(), stored.kind, stored.value, decodeChosen(stored.attributes, stored.kind)};
    recipe.chosen.setFlags({CKA_TOKEN}, true);
    if (key != nullptr) recipe.key = *key;
    const auto privateKey = privateKeys_.find(stored.key);
    objects_.push_back(std::make_shared<Object>(
        std::move(recipe), privateKey != privateKeys_.end() ? privateKey->second.get() : nullptr));
    if (stored.kind == ObjectKind::PrivateKey) privateKeys_.emplace(stored.key, objects_.back());
  } catch (const Error& error) {
    report(fmt::format("{} is left out: {}",
                       key != nullptr ? fmt::format("an object of key '{}'", key->name) : "an object",
                       error.what()));
  }
}

SharedObject TokenObjects::find(vault::ObjectName name) const {
  const auto found =
      std::ranges::find(objects_, name, [](const SharedObject& each) { return each->recipe().name; });
  return found != objects_.end() ? *found : nullptr;
}

SharedObject TokenObjects::ownPrivateKey(ByteView subjectPublicKeyInfo) const {
  for (const auto& [id, object] : privateKeys_) {
    if (object->recipe().name.first == geteuid() &&
        std::ranges::equal(object->attributes().bytes(CKA_PUBLIC_KEY_INFO), subjectPublicKeyInfo))
      return object;
  }
  return nullptr;
}

std::vector<SharedObject> TokenObjects::objectsOf(pxc_vault_key key) const {
  std::vector<SharedObject> found;
  std::ranges::copy_if(objects_, std::back_inserter(found), [&](const SharedObject& each) {
    const std::optional<vault::KeyDescription>& own = each->recipe().key;
    return own && own->id == key;
  });
  return found;
}

void TokenObjects::keepImpliedHalves(const Recipe& recipe, vault::ObjectChange& change) const {
  if (!recipe.key || !implied_.contains(recipe.key->id)) return;
  for (const SharedObject& each : objectsOf(recipe.key->id)) {
    if (each->recipe().name != recipe.name) change.written.push_back(each->recipe().stored());
  }
}

void TokenObjects::write(std::span<const Recipe> recipes) const {
  vault::ObjectChange change;
  for (const Recipe& recipe : recipes) {
    if (recipe.kind == ObjectKind::Data && recipe.chosen.flag(CKA_PRIVATE)) {
      report("the vault does not encrypt data objects, and so refuses to store a private one");
      throw Refusal(CKR_TEMPLATE_INCONSISTENT);
    }
    keepImpliedHalves(recipe, change);
    change.written.push_back(recipe.stored());
  }
  vault_.writeObjects(change);
}

void TokenObjects::remove(const Recipe& recipe) const {
  vault::ObjectChange change;
  const std::vector<SharedObject> related =
      recipe.key ? objectsOf(recipe.key->id) : std::vector<SharedObject>();
  if (!recipe.key || !isKeyItself(recipe.kind) || std::ranges::count_if(related, standsForKey) > 1) {
    change.removed = {recipe.name.second};
    keepImpliedHalves(recipe, change);
    return vault_.writeObjects(change);
  }
  for (const SharedObject& each : related) {
    if (!standsForKey(each)) change.written.push_back(each->detached().stored());
  }
  if (!change.written.empty()) vault_.writeObjects(change);
  vault_.remove(recipe.key->name);
}

}  // namespace pxc::pkcs11
