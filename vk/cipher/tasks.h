// Cuts a plan into tasks, and groups those that one dispatch can bind.
#pragma once

#include <optional>

#include "engine/plan.h"
#include "vk/cipher/tuning.h"

namespace pxc::vk {

// No device needs a binding to be aligned more than this.
constexpr uint64_t kBindingAlignment = 256;

// The part of a buffer that one dispatch binds.
struct Window {
  Memory start{};  // none if its tasks have no bytes there
  uint64_t size = 0;

  // Nothing if one binding cannot reach both.
  std::optional<Window> with(Memory memory, uint64_t bytes, uint64_t largest) const;
};

// Neighbouring tasks.
struct TaskGroup {
  Window input;
  Window output;
  uint32_t first = 0;
  uint32_t count = 0;

  bool add(const Span& span, uint64_t largest);
};

struct Tasks {
  // Takes the plan's spans.
  Tasks(Plan& plan, const Tuning& tuning, const PhysicalDevice& device);

  std::vector<TaskGroup> groups;  // to be run in this order
  std::vector<kernel::Task> records;
};

}  // namespace pxc::vk
