#pragma once

#include "base/error.h"

namespace pxc::plugin {

// Unlike checkOpenSsl(), it leaves OpenSSL's error queue alone: in a module, that is the host program's.
inline void requireOpenSsl(bool succeeded, const char* action) {
  if (!succeeded) fail(PXC_ERROR_INTERNAL, "OpenSSL could not {}", action);
}

}  // namespace pxc::plugin
