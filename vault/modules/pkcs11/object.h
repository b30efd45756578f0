// One half of a vault key, as an object with attributes. It never changes.
#pragma once

#include <pixelcrypt/vault.h>

#include <map>

#include "vault/modules/pkcs11/cryptoki.h"

namespace pxc::pkcs11 {

class Object {
 public:
  // The class is CKO_PUBLIC_KEY or CKO_PRIVATE_KEY.
  Object(const pxc_vault_key_info& key, CK_OBJECT_CLASS objectClass);

  // Throws unless this is the private key object.
  const pxc_vault_key_info& privateKey() const;
  bool matches(std::span<const CK_ATTRIBUTE> wanted) const;
  // Fills in every attribute that it can, and then throws if any could not be read.
  void read(std::span<CK_ATTRIBUTE> requests) const;

 private:
  void describeKey();
  void describeAlgorithm();
  void describePrivateUses();
  void setFlags(std::initializer_list<CK_ATTRIBUTE_TYPE> types, bool flag);
  void setNumber(CK_ATTRIBUTE_TYPE type, CK_ULONG number);
  void setBytes(CK_ATTRIBUTE_TYPE type, ByteView bytes);
  CK_RV readOne(CK_ATTRIBUTE& request) const;

  pxc_vault_key_info key_;
  CK_OBJECT_CLASS class_;
  std::map<CK_ATTRIBUTE_TYPE, Bytes> attributes_;
  std::span<const CK_ATTRIBUTE_TYPE> secrets_;  // the private key's sensitive attributes
};

}  // namespace pxc::pkcs11
