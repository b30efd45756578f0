// How the programs tell the user to accept a risk.
#pragma once

#include <functional>

#include "base/error.h"

namespace pxc::app {

// Runs the work, and adds the flag that gives permission to a refusal.
inline void withPermissionHint(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_UNPROTECTED) throw;
    fail(error.status(), "{}, or accept that with --allow-unprotected", error.what());
  }
}

}  // namespace pxc::app
