#include "vault/modules/pkcs11/attributes.h"

#include <cstring>

namespace pxc::pkcs11 {

ByteView valueOf(const CK_ATTRIBUTE& attribute) {
  require(attribute.ulValueLen <= INT32_MAX, CKR_ATTRIBUTE_VALUE_INVALID);
  return givenArray(static_cast<const uint8_t*>(attribute.pValue), attribute.ulValueLen);
}

std::optional<ByteView> findValue(Template wanted, CK_ATTRIBUTE_TYPE type) {
  std::optional<ByteView> found;
  for (const CK_ATTRIBUTE& attribute : wanted) {
    if (attribute.type != type) continue;
    require(!found || std::ranges::equal(*found, valueOf(attribute)), CKR_TEMPLATE_INCONSISTENT);
    found = valueOf(attribute);
  }
  return found;
}

ByteView neededValue(Template wanted, CK_ATTRIBUTE_TYPE type) {
  if (const std::optional<ByteView> found = findValue(wanted, type)) return *found;
  throw Refusal(CKR_TEMPLATE_INCOMPLETE);
}

std::optional<CK_ULONG> findNumber(Template wanted, CK_ATTRIBUTE_TYPE type) {
  return findValue(wanted, type) ? std::optional(neededNumber(wanted, type)) : std::nullopt;
}

CK_ULONG neededNumber(Template wanted, CK_ATTRIBUTE_TYPE type) {
  const ByteView value = neededValue(wanted, type);
  CK_ULONG number = 0;
  require(value.size() == sizeof number, CKR_ATTRIBUTE_VALUE_INVALID);
  std::memcpy(&number, value.data(), sizeof number);
  return number;
}

ByteView Attributes::bytes(CK_ATTRIBUTE_TYPE type) const {
  const auto found = values_.find(type);
  return found != values_.end() ? found->second : ByteView();
}

bool Attributes::flag(CK_ATTRIBUTE_TYPE type) const {
  const ByteView value = bytes(type);
  return !value.empty() && value[0] != CK_FALSE;
}

std::vector<CK_ULONG> Attributes::numbers(CK_ATTRIBUTE_TYPE type) const {
  const ByteView value = bytes(type);
  std::vector<CK_ULONG> list(value.size() / sizeof(CK_ULONG));
  for (size_t i = 0; i < list.size(); ++i)
    std::memcpy(&list[i], &value[i * sizeof(CK_ULONG)], sizeof(CK_ULONG));
  return list;
}

void Attributes::setFlags(std::initializer_list<CK_ATTRIBUTE_TYPE> types, bool flag) {
  for (const CK_ATTRIBUTE_TYPE type : types) values_[type] = {static_cast<CK_BBOOL>(flag)};
}

void Attributes::overlay(const Attributes& other) {
  for (const auto& [type, value] : other.values_) values_[type] = value;
}

bool Attributes::matches(Template wanted) const {
  return std::ranges::all_of(wanted, [&](const CK_ATTRIBUTE& attribute) {
    return has(attribute.type) && std::ranges::equal(bytes(attribute.type), valueOf(attribute));
  });
}

CK_RV Attributes::read(CK_ATTRIBUTE& request) const {
  return has(request.type) ? readInto(request, bytes(request.type)) : CKR_ATTRIBUTE_TYPE_INVALID;
}

CK_RV readInto(CK_ATTRIBUTE& request, ByteView value) {
  if (request.pValue != nullptr) {
    if (request.ulValueLen < value.size()) return CKR_BUFFER_TOO_SMALL;
    std::ranges::copy(value, static_cast<uint8_t*>(request.pValue));
  }
  request.ulValueLen = value.size();
  return CKR_OK;
}

}  // namespace pxc::pkcs11
