#pragma once

#include "vk/device.h"

namespace pxc::vk {

// How the shaders are fitted to a device.
struct Tuning {
  explicit Tuning(const PhysicalDevice& device);

  uint32_t groupSize;
  uint32_t tableCopies;
  uint32_t tasksWanted;
  uint64_t largestSerialTask;
  bool conflictFree;
};

}  // namespace pxc::vk
