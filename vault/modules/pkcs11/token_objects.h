// The objects that the vault has stored, as they are at one moment, and the changes that start from them.
#pragma once

#include <set>

#include "vault/client/control.h"
#include "vault/modules/pkcs11/object.h"

namespace pxc::pkcs11 {

using SharedObject = std::shared_ptr<const Object>;

// A key with no object of its own in the store, as the command line makes it, has that and any public half
// implied.
class TokenObjects {
 public:
  // An object that cannot be described is reported, and left out.
  explicit TokenObjects(vault::Control& vault);

  const std::vector<SharedObject>& all() const { return objects_; }
  // These two return null if there is none.
  SharedObject find(vault::ObjectName name) const;
  SharedObject ownPrivateKey(ByteView subjectPublicKeyInfo) const;

  void write(std::span<const Recipe> recipes) const;
  // The last private or secret key object takes its key with it. The key's other objects stay.
  void remove(const Recipe& recipe) const;

 private:
  void add(const vault::StoredObject& stored, const vault::KeyDescription* key);
  std::vector<SharedObject> objectsOf(pxc_vault_key key) const;
  // Also stores the implied halves of the recipe's key, which would otherwise vanish or come back.
  void keepImpliedHalves(const Recipe& recipe, vault::ObjectChange& change) const;

  vault::Control& vault_;
  std::vector<SharedObject> objects_;
  std::map<pxc_vault_key, SharedObject> privateKeys_;
  std::set<pxc_vault_key> implied_;
};

}  // namespace pxc::pkcs11
