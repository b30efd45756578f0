// A set of attributes, each with the bytes that the standard gives it in memory.
#pragma once

#include <map>

#include "vault/modules/pkcs11/cryptoki.h"

namespace pxc::pkcs11 {

using Template = std::span<const CK_ATTRIBUTE>;

ByteView valueOf(const CK_ATTRIBUTE& attribute);
// Answers a request for an attribute that has this value.
CK_RV readInto(CK_ATTRIBUTE& request, ByteView value);
// These refuse a template that gives the attribute two values. The last two refuse one that gives it none.
std::optional<ByteView> findValue(Template wanted, CK_ATTRIBUTE_TYPE type);
std::optional<CK_ULONG> findNumber(Template wanted, CK_ATTRIBUTE_TYPE type);
ByteView neededValue(Template wanted, CK_ATTRIBUTE_TYPE type);
CK_ULONG neededNumber(Template wanted, CK_ATTRIBUTE_TYPE type);

class Attributes {
 public:
  const std::map<CK_ATTRIBUTE_TYPE, Bytes>& all() const { return values_; }
  bool has(CK_ATTRIBUTE_TYPE type) const { return values_.contains(type); }
  // An attribute that is absent reads as empty, and as false.
  ByteView bytes(CK_ATTRIBUTE_TYPE type) const;
  bool flag(CK_ATTRIBUTE_TYPE type) const;
  std::vector<CK_ULONG> numbers(CK_ATTRIBUTE_TYPE type) const;

  void setBytes(CK_ATTRIBUTE_TYPE type, ByteView bytes) { values_[type].assign(bytes.begin(), bytes.end()); }
  void setFlags(std::initializer_list<CK_ATTRIBUTE_TYPE> types, bool flag);
  void setNumber(CK_ATTRIBUTE_TYPE type, CK_ULONG number) { setBytes(type, viewOf(&number, sizeof number)); }
  void erase(CK_ATTRIBUTE_TYPE type) { values_.erase(type); }
  // The other's values replace these.
  void overlay(const Attributes& other);

  bool matches(Template wanted) const;
  CK_RV read(CK_ATTRIBUTE& request) const;

 private:
  std::map<CK_ATTRIBUTE_TYPE, Bytes> values_;
};

}  // namespace pxc::pkcs11
