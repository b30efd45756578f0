// Gives handles to session objects, which it holds, and to those in the vault. It is thread-safe.
#pragma once

#include <deque>
#include <functional>
#include <mutex>

#include "vault/modules/pkcs11/token_objects.h"

namespace pxc::pkcs11 {

// The session in which a call is made.
struct Caller {
  CK_SESSION_HANDLE session;
  bool mayWrite;
};

class ObjectTable {
 public:
  explicit ObjectTable(vault::Client& client) : vault_(client) {}

  // Reads the vault anew. An object keeps its handle, even if it is gone for a while.
  std::deque<CK_OBJECT_HANDLE> search(Template wanted);
  // Returns the object as it last was.
  SharedObject object(CK_OBJECT_HANDLE handle, CK_RV ifInvalid) const;

  // Throws unless the object may be used so. An extractable secret key goes into the vault at its first use.
  vault::KeyDescription keyFor(CK_OBJECT_HANDLE handle, CK_ATTRIBUTE_TYPE use, CK_MECHANISM_TYPE mechanism);

  // Adds the object that `recipeOf` makes of the template.
  CK_OBJECT_HANDLE make(Caller caller, Template wanted,
                        const std::function<Recipe(vault::Control&)>& recipeOf);
  std::vector<CK_OBJECT_HANDLE> generate(Caller caller, const CK_MECHANISM& request, Template publicKey,
                                         Template privateKey);
  CK_OBJECT_HANDLE copy(Caller caller, CK_OBJECT_HANDLE handle, Template changes);
  void change(Caller caller, CK_OBJECT_HANDLE handle, Template changes);
  void destroy(Caller caller, CK_OBJECT_HANDLE handle);
  void destroyObjectsOf(CK_SESSION_HANDLE session);

 private:
  struct Entry {
    SharedObject object;
    CK_SESSION_HANDLE session;  // CK_INVALID_HANDLE if the object is in the vault
  };

  std::vector<CK_OBJECT_HANDLE> add(Caller caller, std::vector<Recipe> recipes);
  void settleSecret(Recipe& recipe);
  void store(std::vector<Recipe> recipes);
  CK_OBJECT_HANDLE remember(SharedObject object, CK_SESSION_HANDLE session);
  void forget(CK_OBJECT_HANDLE handle);
  void dropKeyIfUnused(const Recipe& recipe);
  // Returns the object as it is now, and throws unless it has the permission.
  SharedObject current(CK_OBJECT_HANDLE handle, CK_ATTRIBUTE_TYPE permission);

  vault::Control vault_;
  std::mutex
      changing_;  // held while the vault's objects are read or changed, which signing does not wait for
  mutable std::mutex mutex_;  // guards the members below
  std::map<CK_OBJECT_HANDLE, Entry> entries_;
  std::map<vault::ObjectName, CK_OBJECT_HANDLE> handles_;
  CK_OBJECT_HANDLE latestHandle_ = CK_INVALID_HANDLE;
};

}  // namespace pxc::pkcs11
