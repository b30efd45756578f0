// An open token whose session may write, with templates that own their values.
#pragma once

#include <map>

#include "tests/vault/modules/open_token.h"
#include "tests/vault/store/support.h"

namespace pxc::test {

using Values = std::map<CK_ATTRIBUTE_TYPE, Bytes>;

inline Bytes ulongOf(CK_ULONG number) {
  const ByteView bytes = viewOf(&number, sizeof number);
  return {bytes.begin(), bytes.end()};
}
inline Bytes lettersOf(std::string_view text) { return {text.begin(), text.end()}; }
inline Bytes yes() { return {CK_TRUE}; }
inline Bytes no() { return {CK_FALSE}; }
inline Bytes p256() { return hex("06082a8648ce3d030107"); }

inline std::vector<CK_ATTRIBUTE> templateOf(Values& values) {
  std::vector<CK_ATTRIBUTE> attributes;
  for (auto& [type, value] : values) attributes.push_back({type, value.data(), value.size()});
  return attributes;
}

struct WritableToken : OpenToken {
  WritableToken() { session = openSession(CKF_RW_SESSION); }

  CK_RV create(Values values) {
    return api->C_CreateObject(session, templateOf(values).data(), values.size(), &made);
  }
  CK_RV copy(CK_OBJECT_HANDLE object, Values values) {
    return api->C_CopyObject(session, object, templateOf(values).data(), values.size(), &made);
  }
  CK_RV change(CK_OBJECT_HANDLE object, Values values) const {
    return api->C_SetAttributeValue(session, object, templateOf(values).data(), values.size());
  }
  CK_RV generatePair(CK_MECHANISM mechanism, Values ofPublic, Values ofPrivate) {
    return api->C_GenerateKeyPair(session, &mechanism, templateOf(ofPublic).data(), ofPublic.size(),
                                  templateOf(ofPrivate).data(), ofPrivate.size(), &madePublic, &made);
  }

  // Signs the file "message".
  Bytes signWith(CK_MECHANISM mechanism, CK_OBJECT_HANDLE key) const {
    Bytes message = read("message");
    Bytes signature(512);
    CK_ULONG size = signature.size();
    REQUIRE(beginSigning(mechanism, key) == CKR_OK);
    REQUIRE(api->C_Sign(session, message.data(), message.size(), signature.data(), &size) == CKR_OK);
    signature.resize(size);
    return signature;
  }
  CK_RV verifyWith(CK_MECHANISM mechanism, CK_OBJECT_HANDLE key, Bytes signature) const {
    Bytes message = read("message");
    REQUIRE(api->C_VerifyInit(session, &mechanism, key) == CKR_OK);
    return api->C_Verify(session, message.data(), message.size(), signature.data(), signature.size());
  }

  Bytes numberIn(const std::string& file, const char* name) const {
    const vault::BigNumber number = vault::numberOf(readPemKey(*this, file).get(), name);
    Bytes bytes(BN_num_bytes(number.get()));
    BN_bn2bin(number.get(), bytes.data());
    return bytes;
  }
  std::string listing() const { return must("pixelcrypt-vault list | cut -d ' ' -f 1 | xargs").output; }

  CK_OBJECT_HANDLE made = CK_INVALID_HANDLE;
  CK_OBJECT_HANDLE madePublic = CK_INVALID_HANDLE;
};

}  // namespace pxc::test
