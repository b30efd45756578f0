// How the programs report risks, and tell the user to accept them.
#pragma once

#include "api/permission.h"
#include "apps/common/terminal.h"

namespace pxc::app {

using api::Permission;

inline void reportToTerminal(api::Report kind, std::string_view message) {
  (kind == api::Report::Notice ? say : warn)(message);
}

// Runs the work, and adds the flag that gives permission to a Permission's refusal.
inline void withPermissionHint(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_UNPROTECTED) throw;
    fail(error.status(), "{}, or accept that with --allow-unprotected", error.what());
  }
}

}  // namespace pxc::app
