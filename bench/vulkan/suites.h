// The suites that fit Vulkan's shaders to a device. They run only when named.
#pragma once

#include "bench/run.h"

namespace pxc::bench {

// The mobile paper's study, and the engine's two variants beside it.
void measureMobile(Run& run);
// Stores the best safe tuning of the first Vulkan device.
void tuneVulkan(Run& run);

inline void measureVulkanSuites(Run& run) {
  if (run.names("mobile")) measureMobile(run);
  if (run.namesResult("tune")) tuneVulkan(run);
}

}  // namespace pxc::bench
