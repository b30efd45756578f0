// A key, a certificate or data, with its attributes. It never changes: a change makes a new one.
#pragma once

#include <optional>

#include "base/secret.h"
#include "vault/modules/pkcs11/schema.h"
#include "vault/protocol/descriptions.h"

namespace pxc::pkcs11 {

// What an object is made from.
struct Recipe {
  vault::ObjectName name;
  ObjectKind kind;
  Bytes value{};  // a certificate, or a public key that is not the vault's
  Attributes chosen{};
  std::optional<vault::KeyDescription> key{};  // the vault's key that it belongs to
  std::shared_ptr<const Secret> secret{};      // the value of an extractable secret key

  bool isOnToken() const { return chosen.flag(CKA_TOKEN); }
  vault::StoredObject stored() const;
};

class Object {
 public:
  // The private key's own certificate takes its label and id, and its public key its id, unless they have
  // chosen them. Throws PXC_ERROR_FORMAT.
  explicit Object(Recipe recipe, const Object* privateKey = nullptr);

  const Recipe& recipe() const { return recipe_; }
  const Attributes& attributes() const { return attributes_; }
  // Returns the recipe of the same object, with no tie to the vault's key.
  Recipe detached() const;
  // Throws unless it may be used so. The use is a flag such as CKA_SIGN. A public key that is not the vault's
  // has only its type, size and encoding.
  const vault::KeyDescription& keyFor(CK_ATTRIBUTE_TYPE use, CK_MECHANISM_TYPE mechanism) const;
  // Returns its recipe with the changes. A secret key may only become better protected.
  Recipe changed(Template changes, Occasion occasion) const;
  // Fills in every attribute that it can, and then throws if any could not be read.
  void read(std::span<CK_ATTRIBUTE> requests) const;

 private:
  void describeCertificate(const Object* privateKey);
  void describeKey();
  void describeHalfOfPair();
  void describeSecretKey();
  void describeUses();

  Recipe recipe_;
  Attributes attributes_;
  vault::KeyDescription key_{};
  std::span<const CK_ATTRIBUTE_TYPE> secrets_;  // the key's sensitive attributes
};

}  // namespace pxc::pkcs11
