// Cuts a plan into tasks, and groups those that one dispatch can bind.
#pragma once

#include <optional>

#include "engine/plan.h"
#include "vk/cipher/tuning.h"

namespace pxc::vk {

// No device's minStorageBufferOffsetAlignment exceeds this.
constexpr uint64_t kBindingAlignment = 256;

// The part of a buffer that one dispatch binds.
struct Window {
  Memory start{};  // none if its tasks have no bytes there
  uint64_t size = 0;

  // Returns the window widened to cover the memory, or nullopt if one binding cannot cover both.
  std::optional<Window> with(Memory memory, uint64_t bytes, uint64_t maxSize) const;
};

// Consecutive tasks that share one dispatch.
struct TaskGroup {
  Window input;
  Window output;
  uint32_t first = 0;
  uint32_t count = 0;

  bool add(const Span& span, uint64_t maxSize);
};

struct Tasks {
  // Consumes the plan's spans.
  Tasks(Plan& plan, const Tuning& tuning, const PhysicalDevice& device);

  std::vector<TaskGroup> groups;  // to be run in this order
  std::vector<kernel::Task> records;
};

}  // namespace pxc::vk
