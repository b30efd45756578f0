#include "apps/pixelcrypt-vault/hardening.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/error.h"

namespace pxc::vault {
namespace {

bool isCudaToolSetting(std::string_view name) {
  static constexpr std::array<std::string_view, 6> kStarts = {
      "CUDA_INJECTION",       "NVTX_INJECTION", "CUDA_DEBUGGER_", "CUDA_DEVICE_WAITS_ON_EXCEPTION",
      "NV_COMPUTE_PROFILER_", "NV_SANITIZER_"};
  return (name.starts_with("CUDA_") && name.find("COREDUMP") != std::string_view::npos) ||
         std::ranges::any_of(kStarts, [&](std::string_view start) { return name.starts_with(start); });
}

}  // namespace

void refuseCudaTools() {
  for (char** next = environ; *next != nullptr; ++next) {
    const std::string_view setting = *next;
    const std::string_view name = setting.substr(0, setting.find('='));
    const bool isOff = name.starts_with("CUDA_ENABLE_") && setting.substr(name.size()) == "=0";
    if (isCudaToolSetting(name) && !isOff)
      fail(PXC_ERROR_DENIED, "{} is set, and could expose the GPU's registers; unset it", name);
  }
}

}  // namespace pxc::vault
