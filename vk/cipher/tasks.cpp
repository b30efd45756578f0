#include "vk/cipher/tasks.h"

#include <algorithm>

namespace pxc::vk {
namespace {

// Every device can dispatch this many workgroups.
constexpr uint32_t kMaxGroups = 65535;

// llvmpipe allows an invocation 65,535 loop iterations. A ragged block costs up to 80 in CTR and GCM, and up
// to four times that in the others. A GPU's tasks need only be short enough to share out evenly.
uint64_t maxRowsFor(Mode mode, const PhysicalDevice& device) {
  const uint64_t rows = isCounterMode(mode) ? 512 : 128;
  return device.kind == DeviceKind::Software ? rows : 4 * rows;
}

// In CTR and GCM a workgroup takes several short tasks, so that it fills its tables less often.
uint32_t workgroupsFor(const TaskGroup& group, Mode mode, const Launch& launch,
                       const PhysicalDevice& device) {
  if (!isCounterMode(mode)) return group.count;
  // Starting and ending a task takes fewer iterations than this many rows.
  constexpr uint64_t kRowsAround = 4;
  const uint64_t rows = divideUp(group.largestTask, launch.groupSize * kAesBlockSize) + kRowsAround;
  const uint64_t tasksEach =
      std::min(group.count / uint64_t{launch.groupCount}, maxRowsFor(mode, device) / rows);
  return static_cast<uint32_t>(divideUp(group.count, std::max<uint64_t>(1, tasksEach)));
}

uint64_t bindingStart(const Memory& memory) { return memory.offset / kBindingAlignment * kBindingAlignment; }

}  // namespace

bool Window::canCover(const Memory& memory, uint64_t bytes, uint64_t maxSize) const {
  if (!memory || bytes == 0 || !start) return true;
  const uint64_t end = std::max(start.offset + size, memory.offset + bytes);
  return memory.handle == start.handle &&
         roundUp(end - std::min(start.offset, bindingStart(memory)), 4) <= maxSize;
}

void Window::cover(const Memory& memory, uint64_t bytes) {
  if (!memory || bytes == 0) return;
  if (!start) start = memory;
  const uint64_t end = std::max(start.offset + size, memory.offset + bytes);
  start.offset = std::min(start.offset, bindingStart(memory));
  size = end - start.offset;
}

bool TaskGroup::add(const Span& span, uint64_t maxSize) {
  if (count == kMaxGroups || !input.canCover(span.input, span.inputSize(), maxSize) ||
      !output.canCover(span.output, span.size, maxSize))
    return false;
  input.cover(span.input, span.inputSize());
  output.cover(span.output, span.size);
  largestTask = std::max(largestTask, span.size);
  ++count;
  return true;
}

void Tasks::assign(Plan& plan, const Tuning& tuning, const PhysicalDevice& device) {
  groups.clear();
  records.clear();
  bool startsWave = true;
  const auto take = [&](const Span& span) {
    const uint64_t maxSize = device.properties.limits.maxStorageBufferRange;
    if (std::exchange(startsWave, false) || !groups.back().add(span, maxSize))
      groups.emplace_back(TaskGroup{.first = static_cast<uint32_t>(records.size())}).add(span, maxSize);
    records.push_back(span.task());
  };
  const Launch launch = tuning.launchFor(plan);
  if (plan.isSerial()) {
    // Serial tasks also stay within llvmpipe's count, and within a display's watchdog timeout.
    for (const std::vector<Span>& wave :
         plan.takeWaves(device.kind == DeviceKind::Software ? 8 * kKiB : 256 * kKiB)) {
      startsWave = true;
      std::ranges::for_each(wave, take);
    }
  } else {
    const uint64_t row = launch.groupSize * kAesBlockSize;
    const uint64_t rowsAtOnce = isChaCha(plan.mode) ? 4 : tuning.blocksPerBatch();
    plan.cutTasks(plan.taskSize(launch.groupCount, row * rowsAtOnce, row * maxRowsFor(plan.mode, device)),
                  take);
  }

  for (TaskGroup& group : groups) {
    group.workgroups = workgroupsFor(group, plan.mode, launch, device);
    // A binding is shorter than 4 GiB, so shaders read only the addresses' low words.
    for (kernel::Task& task : std::span(records).subspan(group.first, group.count)) {
      task.inputLow -= static_cast<uint32_t>(group.input.start.offset);
      task.outputLow -= static_cast<uint32_t>(group.output.start.offset);
    }
  }
}

}  // namespace pxc::vk
