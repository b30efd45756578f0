#include "vault/modules/pkcs11/descriptions.h"

namespace pxc::pkcs11 {
namespace {

constexpr std::string_view kManufacturer = "pixelcrypt";
constexpr std::string_view kProduct = "pixelcrypt vault";

// PKCS#11 pads its strings with blanks, and does not terminate them.
void setText(std::span<CK_UTF8CHAR> field, std::string_view text) {
  std::ranges::fill(field, ' ');
  std::ranges::copy(text.substr(0, field.size()), field.begin());
}

}  // namespace

CK_INFO describeLibrary() {
  CK_INFO info{.cryptokiVersion = kStandardVersion, .libraryVersion = {PIXELCRYPT_MAJOR, PIXELCRYPT_MINOR}};
  setText(info.manufacturerID, kManufacturer);
  setText(info.libraryDescription, kProduct);
  return info;
}

CK_SLOT_INFO describeSlot() {
  CK_SLOT_INFO info{.flags = CKF_TOKEN_PRESENT};
  setText(info.slotDescription, kProduct);
  setText(info.manufacturerID, kManufacturer);
  return info;
}

CK_TOKEN_INFO describeToken(const Token& token) {
  CK_TOKEN_INFO info{.flags = CKF_RNG | CKF_TOKEN_INITIALIZED | CKF_USER_PIN_INITIALIZED,
                     .ulMaxSessionCount = CK_EFFECTIVELY_INFINITE,
                     .ulSessionCount = token.countSessions(0),
                     .ulMaxRwSessionCount = CK_EFFECTIVELY_INFINITE,
                     .ulRwSessionCount = token.countSessions(CKF_RW_SESSION),
                     .ulMaxPinLen = 255,
                     .ulTotalPublicMemory = CK_UNAVAILABLE_INFORMATION,
                     .ulFreePublicMemory = CK_UNAVAILABLE_INFORMATION,
                     .ulTotalPrivateMemory = CK_UNAVAILABLE_INFORMATION,
                     .ulFreePrivateMemory = CK_UNAVAILABLE_INFORMATION};
  setText(info.label, kManufacturer);
  setText(info.manufacturerID, kManufacturer);
  setText(info.model, "vault");
  setText(info.serialNumber, "1");
  setText(info.utcTime, "");
  return info;
}

}  // namespace pxc::pkcs11
