#include "vault/modules/pkcs11/descriptions.h"

namespace pxc::pkcs11 {
namespace {

constexpr std::string_view kMaker = "pixelcrypt";
constexpr std::string_view kProduct = "pixelcrypt vault";

// The standard's text has blanks after it, and no terminator.
void setText(std::span<CK_UTF8CHAR> field, std::string_view text) {
  std::ranges::fill(field, ' ');
  std::ranges::copy(text.substr(0, field.size()), field.begin());
}

}  // namespace

CK_INFO describeLibrary() {
  CK_INFO info{.cryptokiVersion = kStandardVersion, .libraryVersion = {PIXELCRYPT_MAJOR, PIXELCRYPT_MINOR}};
  setText(info.manufacturerID, kMaker);
  setText(info.libraryDescription, kProduct);
  return info;
}

CK_SLOT_INFO describeSlot() {
  CK_SLOT_INFO info{.flags = CKF_TOKEN_PRESENT};
  setText(info.slotDescription, kProduct);
  setText(info.manufacturerID, kMaker);
  return info;
}

CK_TOKEN_INFO describeToken(const Token& token) {
  // Not write-protected, which would forbid the read-write session that OpenSSH opens.
  CK_TOKEN_INFO info{.flags = CKF_TOKEN_INITIALIZED | CKF_USER_PIN_INITIALIZED,
                     .ulMaxSessionCount = CK_EFFECTIVELY_INFINITE,
                     .ulSessionCount = token.countSessions(0),
                     .ulMaxRwSessionCount = CK_EFFECTIVELY_INFINITE,
                     .ulRwSessionCount = token.countSessions(CKF_RW_SESSION),
                     .ulMaxPinLen = 255,
                     .ulTotalPublicMemory = CK_UNAVAILABLE_INFORMATION,
                     .ulFreePublicMemory = CK_UNAVAILABLE_INFORMATION,
                     .ulTotalPrivateMemory = CK_UNAVAILABLE_INFORMATION,
                     .ulFreePrivateMemory = CK_UNAVAILABLE_INFORMATION};
  setText(info.label, kMaker);
  setText(info.manufacturerID, kMaker);
  setText(info.model, "vault");
  setText(info.serialNumber, "1");
  setText(info.utcTime, "");
  return info;
}

}  // namespace pxc::pkcs11
