#include "vault/modules/pkcs11/boundary.h"

#include <cstdio>

#include "base/error.h"
#include "vault/protocol/text.h"

namespace pxc::pkcs11 {
namespace {

CK_RV resultOf(pxc_status status) {
  switch (status) {
    case PXC_ERROR_NO_SUCH_KEY:
      return CKR_KEY_HANDLE_INVALID;
    case PXC_ERROR_WEAK_KEY:
      return CKR_MECHANISM_PARAM_INVALID;
    case PXC_ERROR_OUT_OF_MEMORY:
      return CKR_HOST_MEMORY;
    case PXC_ERROR_LIMIT:
      return CKR_DEVICE_MEMORY;
    case PXC_ERROR_UNAVAILABLE:
    case PXC_ERROR_DEVICE:
    case PXC_ERROR_IO:
    case PXC_ERROR_TIMEOUT:
      return CKR_DEVICE_ERROR;
    default:
      return CKR_FUNCTION_FAILED;
  }
}

}  // namespace

void report(std::string_view message) noexcept {
  // NOLINTNEXTLINE(cert-err33-c)
  std::fprintf(stderr, "pixelcrypt-pkcs11: %s\n", vault::plainMessageOf(message).data());
}

CK_RV resultOfException() noexcept {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal.result;
  } catch (const Error& error) {
    if (error.status() == PXC_ERROR_PADDING || error.status() == PXC_ERROR_AUTHENTICATION)
      return CKR_ENCRYPTED_DATA_INVALID;
    report(error.what());
    return resultOf(error.status());
  } catch (const std::bad_alloc&) {
    return CKR_HOST_MEMORY;
  } catch (const std::exception&) {
    return CKR_GENERAL_ERROR;
  }
}

}  // namespace pxc::pkcs11
