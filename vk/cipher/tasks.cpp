#include "vk/cipher/tasks.h"

#include <algorithm>

namespace pxc::vk {
namespace {

// Every device can dispatch this many workgroups.
constexpr uint32_t kMaxGroups = 65535;

// llvmpipe allows an invocation 65,535 loop iterations. A ragged block costs up to 80 in CTR and GCM, and up
// to four times that in the others.
std::vector<std::vector<Span>> cutIntoWaves(Plan& plan, const Tuning& tuning, const PhysicalDevice& device) {
  // Serial tasks also stay within that count, and within a display's watchdog timeout.
  if (plan.isSerial()) return plan.takeWaves(device.kind == DeviceKind::Software ? 8 * kKiB : 256 * kKiB);
  const Launch& launch = tuning.launchFor(plan.mode);
  const uint64_t row = launch.groupSize * kAesBlockSize;
  const uint64_t rowsAtOnce = isChaCha(plan.mode) ? 4 : tuning.blocksPerBatch();
  const uint64_t maxRows = plan.mode == Mode::Ctr || plan.mode == Mode::Gcm ? 512 : 128;
  return {plan.takeTasks(launch.groupCount, row * rowsAtOnce, row * maxRows)};
}

}  // namespace

std::optional<Window> Window::with(Memory memory, uint64_t bytes, uint64_t maxSize) const {
  if (!memory || bytes == 0) return *this;
  const uint64_t aligned = memory.offset / kBindingAlignment * kBindingAlignment;
  if (!start) return Window{{memory.kind, memory.handle, aligned}, memory.offset + bytes - aligned};
  const uint64_t from = std::min(start.offset, aligned);
  const uint64_t to = std::max(start.offset + size, memory.offset + bytes);
  if (memory.handle != start.handle || roundUp(to - from, 4) > maxSize) return std::nullopt;
  return Window{{memory.kind, memory.handle, from}, to - from};
}

bool TaskGroup::add(const Span& span, uint64_t maxSize) {
  const auto widerInput = input.with(span.input, span.inputSize(), maxSize);
  const auto widerOutput = output.with(span.output, span.size, maxSize);
  if (!widerInput || !widerOutput || count == kMaxGroups) return false;
  input = *widerInput;
  output = *widerOutput;
  ++count;
  return true;
}

Tasks::Tasks(Plan& plan, const Tuning& tuning, const PhysicalDevice& device) {
  const uint64_t maxBindingSize = device.properties.limits.maxStorageBufferRange;
  for (const std::vector<Span>& wave : cutIntoWaves(plan, tuning, device)) {
    for (auto next = wave.begin(); next != wave.end();) {
      TaskGroup& group = groups.emplace_back(TaskGroup{.first = static_cast<uint32_t>(records.size())});
      const auto first = next;
      while (next != wave.end() && group.add(*next, maxBindingSize)) ++next;
      for (const Span& span : std::span(first, next))
        records.push_back(span.task(group.input.start.offset, group.output.start.offset));
    }
  }
}

}  // namespace pxc::vk
