#include "vault/modules/pkcs11/object_table.h"

#include "vault/modules/pkcs11/boundary.h"
#include "vault/modules/pkcs11/secret_keys.h"

namespace pxc::pkcs11 {
namespace {

void requireMayMake(Caller caller, bool isOnToken) {
  require(caller.mayWrite || !isOnToken, CKR_SESSION_READ_ONLY);
}

// OpenSSH searches by class alone, and prints all that it finds for authorized_keys. A certificate
// authority's key must not be among those.
bool isHiddenFrom(Template wanted, const Recipe& recipe) {
  return wanted.size() == 1 && wanted[0].type == CKA_CLASS && !recipe.key && recipe.kind != ObjectKind::Data;
}

}  // namespace

CK_OBJECT_HANDLE ObjectTable::remember(SharedObject object, CK_SESSION_HANDLE session) {
  const std::scoped_lock lock(mutex_);
  const auto [named, isNew] = handles_.try_emplace(object->recipe().name, latestHandle_ + 1);
  if (isNew) ++latestHandle_;
  const CK_SESSION_HANDLE owner = object->recipe().isOnToken() ? CK_INVALID_HANDLE : session;
  entries_.try_emplace(named->second, Entry{nullptr, owner}).first->second.object = std::move(object);
  return named->second;
}

void ObjectTable::forget(CK_OBJECT_HANDLE handle) {
  const std::scoped_lock lock(mutex_);
  if (const auto entry = entries_.extract(handle)) handles_.erase(entry.mapped().object->recipe().name);
}

SharedObject ObjectTable::object(CK_OBJECT_HANDLE handle, CK_RV ifInvalid) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(handle);
  require(found != entries_.end(), ifInvalid);
  return found->second.object;
}

vault::KeyDescription ObjectTable::keyFor(CK_OBJECT_HANDLE handle, CK_ATTRIBUTE_TYPE use,
                                          CK_MECHANISM_TYPE mechanism) {
  SharedObject found = object(handle, CKR_KEY_HANDLE_INVALID);
  vault::KeyDescription key = found->keyFor(use, mechanism);
  if (!found->recipe().secret || found->recipe().key) return key;
  const std::scoped_lock changing(changing_);
  Recipe recipe = object(handle, CKR_KEY_HANDLE_INVALID)->recipe();
  importSecretKey(vault_, recipe);
  found = std::make_shared<Object>(std::move(recipe));
  remember(found, CK_INVALID_HANDLE);
  return found->keyFor(use, mechanism);
}

std::deque<CK_OBJECT_HANDLE> ObjectTable::search(Template wanted) {
  const std::scoped_lock changing(changing_);
  const TokenObjects stored(vault_);
  std::deque<CK_OBJECT_HANDLE> found;
  for (const SharedObject& each : stored.all()) {
    const CK_OBJECT_HANDLE handle = remember(each, CK_INVALID_HANDLE);
    if (each->attributes().matches(wanted) && !isHiddenFrom(wanted, each->recipe())) found.push_back(handle);
  }
  const std::scoped_lock lock(mutex_);
  for (const auto& [handle, entry] : entries_) {
    if (entry.session != CK_INVALID_HANDLE && entry.object->attributes().matches(wanted))
      found.push_back(handle);
  }
  return found;
}

// A certificate or a public key joins the caller's key that it is for, and so goes with that key's grants.
void ObjectTable::store(std::vector<Recipe> recipes) {
  const TokenObjects stored(vault_);
  for (Recipe& recipe : recipes) {
    const Object made(recipe);
    const SharedObject privateKey = stored.ownPrivateKey(made.attributes().bytes(CKA_PUBLIC_KEY_INFO));
    if (!recipe.key && privateKey) recipe.key = privateKey->recipe().key;
  }
  stored.write(recipes);
  const TokenObjects written(vault_);
  for (const Recipe& recipe : recipes) {
    const SharedObject object = written.find(recipe.name);
    require(object != nullptr, CKR_FUNCTION_FAILED);
    remember(object, CK_INVALID_HANDLE);
  }
}

// Only an extractable key keeps its value outside the vault.
void ObjectTable::settleSecret(Recipe& recipe) {
  if (!recipe.secret) return;
  if (!recipe.chosen.flag(CKA_EXTRACTABLE)) {
    importSecretKey(vault_, recipe);
    recipe.secret.reset();
  } else if (recipe.isOnToken()) {
    report("the vault gives out no key, so only a session's secret key can be extractable");
    throw Refusal(CKR_TEMPLATE_INCONSISTENT);
  }
}

std::vector<CK_OBJECT_HANDLE> ObjectTable::add(Caller caller, std::vector<Recipe> recipes) {
  settleSecret(recipes.back());
  std::vector<Recipe> onToken;
  std::ranges::copy_if(recipes, std::back_inserter(onToken), &Recipe::isOnToken);
  try {
    if (!onToken.empty()) store(std::move(onToken));
  } catch (const std::exception&) {
    dropKeyIfUnused(recipes.back());
    throw;
  }
  std::vector<CK_OBJECT_HANDLE> handles;
  for (const Recipe& recipe : recipes) {
    if (!recipe.isOnToken()) remember(std::make_shared<Object>(recipe), caller.session);
    const std::scoped_lock lock(mutex_);
    handles.push_back(handles_.at(recipe.name));
  }
  return handles;
}

// The daemon drops the key in any case once this process has gone, so a failure here is not the caller's.
void ObjectTable::dropKeyIfUnused(const Recipe& recipe) {
  if (!isKeyItself(recipe.kind) || !recipe.key) return;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [handle, entry] : entries_) {
      const Recipe& other = entry.object->recipe();
      if (isKeyItself(other.kind) && other.key && other.key->id == recipe.key->id) return;
    }
  }
  bestEffort([&] { vault_.dropSessionKey(recipe.key->name); });
}

SharedObject ObjectTable::current(CK_OBJECT_HANDLE handle, CK_ATTRIBUTE_TYPE permission) {
  SharedObject found = object(handle, CKR_OBJECT_HANDLE_INVALID);
  if (found->recipe().isOnToken()) found = TokenObjects(vault_).find(found->recipe().name);
  if (!found) throw Refusal(CKR_OBJECT_HANDLE_INVALID);
  require(found->attributes().flag(permission), CKR_ACTION_PROHIBITED);
  return found;
}

CK_OBJECT_HANDLE ObjectTable::make(Caller caller, Template wanted,
                                   const std::function<Recipe(vault::Control&)>& recipeOf) {
  requireMayMake(caller, asksForToken(wanted));
  std::vector recipes = {recipeOf(vault_)};
  const std::scoped_lock changing(changing_);
  return add(caller, std::move(recipes)).front();
}

std::vector<CK_OBJECT_HANDLE> ObjectTable::generate(Caller caller, const CK_MECHANISM& request,
                                                    Template publicKey, Template privateKey) {
  requireMayMake(caller, asksForToken(publicKey) || asksForToken(privateKey));
  const std::array pair = generateKeyPair(vault_, request, publicKey, privateKey);
  const std::scoped_lock changing(changing_);
  return add(caller, {pair.begin(), pair.end()});
}

CK_OBJECT_HANDLE ObjectTable::copy(Caller caller, CK_OBJECT_HANDLE handle, Template changes) {
  const std::scoped_lock changing(changing_);
  Recipe recipe = current(handle, CKA_COPYABLE)->changed(changes, Occasion::Copy);
  recipe.name = newRecipe(recipe.kind, {}).name;
  requireMayMake(caller, recipe.isOnToken());
  return add(caller, {recipe}).front();
}

void ObjectTable::change(Caller caller, CK_OBJECT_HANDLE handle, Template changes) {
  const std::scoped_lock changing(changing_);
  const SharedObject found = current(handle, CKA_MODIFIABLE);
  requireMayMake(caller, found->recipe().isOnToken());
  add(caller, {found->changed(changes, Occasion::Change)});
}

void ObjectTable::destroy(Caller caller, CK_OBJECT_HANDLE handle) {
  const std::scoped_lock changing(changing_);
  const SharedObject doomed = current(handle, CKA_DESTROYABLE);
  const Recipe& recipe = doomed->recipe();
  requireMayMake(caller, recipe.isOnToken());
  if (recipe.isOnToken()) TokenObjects(vault_).remove(recipe);
  forget(handle);
  if (!recipe.isOnToken()) dropKeyIfUnused(recipe);
}

void ObjectTable::destroyObjectsOf(CK_SESSION_HANDLE session) {
  std::map<CK_OBJECT_HANDLE, SharedObject> doomed;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [handle, entry] : entries_) {
      if (entry.session == session) doomed[handle] = entry.object;
    }
  }
  for (const auto& [handle, object] : doomed) {
    const std::scoped_lock changing(changing_);
    forget(handle);
    dropKeyIfUnused(object->recipe());
  }
}

}  // namespace pxc::pkcs11
