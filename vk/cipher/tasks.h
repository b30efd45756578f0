// Cuts a plan into tasks, and groups those that one dispatch can bind.
#pragma once

#include "engine/plan.h"
#include "vk/cipher/tuning.h"

namespace pxc::vk {

// No device's minStorageBufferOffsetAlignment exceeds this.
constexpr uint64_t kBindingAlignment = 256;

// The part of a buffer that one dispatch binds.
struct Window {
  Memory start{};  // none if its tasks have no bytes there
  uint64_t size = 0;

  // Whether one binding can cover both the window and the memory.
  bool canCover(const Memory& memory, uint64_t bytes, uint64_t maxSize) const;
  void cover(const Memory& memory, uint64_t bytes);
};

// Consecutive tasks that share one dispatch.
struct TaskGroup {
  Window input;
  Window output;
  uint32_t first = 0;
  uint32_t count = 0;
  uint64_t largestTask = 0;
  uint32_t workgroups = 0;  // for the shaders that give a task to a whole workgroup

  bool add(const Span& span, uint64_t maxSize);
};

struct Tasks {
  // Consumes the plan's spans, and reuses the storage.
  void assign(Plan& plan, const Tuning& tuning, const PhysicalDevice& device);

  std::vector<TaskGroup> groups;  // to be run in this order
  std::vector<kernel::Task> records;
};

}  // namespace pxc::vk
