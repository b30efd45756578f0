// Turns the module's functions, which throw, into the standard's, which return a result.
#pragma once

#include <string_view>

#include "vault/modules/pkcs11/cryptoki.h"

namespace pxc::pkcs11 {

// Prints the message to standard error.
void report(std::string_view message) noexcept;
// The result for the exception that is being handled. A result cannot say what is wrong with the daemon, so
// that goes to standard error.
CK_RV resultOfException() noexcept;

template <auto Function, typename... Arguments>
CK_RV guarded(Arguments... arguments) noexcept {
  try {
    Function(arguments...);
    return CKR_OK;
  } catch (const std::exception&) {
    return resultOfException();
  }
}

}  // namespace pxc::pkcs11
