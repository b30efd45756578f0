#include "vk/ciphers.h"

#include <algorithm>
#include <cstring>

#include "core/kernel/tables.h"
#include "shaders/aes_tasks.h"
#include "shaders/gcm_outcomes.h"
#include "shaders/key_setup.h"

namespace pxc::vk {
namespace {

constexpr uint32_t kNvidia = 0x10de;
// No device needs a binding to be aligned more than this, and all dispatch this many groups.
constexpr uint64_t kBindingAlignment = 256;
constexpr uint32_t kMostGroups = 65535;
// A ragged block costs up to 80 loop iterations, and llvmpipe allows an invocation 65,535.
constexpr uint64_t kMostBlocksPerInvocation = 512;

// The part of a buffer that one dispatch binds.
struct Window {
  Memory start{};
  uint64_t size = 0;

  // Nothing if one binding cannot reach both.
  std::optional<Window> with(Memory memory, uint64_t bytes, uint64_t largest) const {
    if (!memory) return *this;
    const uint64_t aligned = memory.offset / kBindingAlignment * kBindingAlignment;
    if (!start) return Window{{memory.kind, memory.handle, aligned}, memory.offset + bytes - aligned};
    const uint64_t from = std::min(start.offset, aligned);
    const uint64_t to = std::max(start.offset + size, memory.offset + bytes);
    if (memory.handle != start.handle || roundUp(to - from, 4) > largest) return std::nullopt;
    return Window{{memory.kind, memory.handle, from}, to - from};
  }
};

// Neighbouring tasks that one dispatch can run.
struct TaskGroup {
  Window input;
  Window output;
  uint32_t first = 0;
  uint32_t count = 0;

  bool add(const Span& span, uint64_t largest) {
    const auto widerInput = input.with(span.input, span.size, largest);
    const auto widerOutput = output.with(span.output, span.size, largest);
    if (!widerInput || !widerOutput || count == kMostGroups) return false;
    input = *widerInput;
    output = *widerOutput;
    ++count;
    return true;
  }
};

struct Tasks {
  std::vector<TaskGroup> groups;
  std::vector<kernel::Task> records;
};

Tasks cutIntoTasks(AesPlan& plan, const Tuning& tuning, uint64_t largestBinding) {
  const uint64_t row = tuning.groupSize * kAesBlockSize;
  const uint64_t size = plan.taskSize(tuning.tasksWanted, row, row * kMostBlocksPerInvocation);
  Tasks tasks;
  std::vector<Span> cut;
  for (Span& span : plan.spans) {
    while (span.size > 0) {
      const Span next = span.takeFront(std::min(size, span.size));
      if (tasks.groups.empty() || !tasks.groups.back().add(next, largestBinding)) {
        tasks.groups.emplace_back(TaskGroup{.first = static_cast<uint32_t>(cut.size())})
            .add(next, largestBinding);
      }
      cut.push_back(next);
    }
  }
  for (const TaskGroup& group : tasks.groups) {
    for (const Span& span : std::span(cut).subspan(group.first, group.count)) {
      tasks.records.push_back(span.task(group.input.start.offset, group.output.start.offset));
    }
  }
  return tasks;
}

Range rangeOf(SlotTable& table) {
  const Memory memory = table.memory();
  return {memory, table.size()};
}

}  // namespace

Tuning::Tuning(const PhysicalDevice& device) {
  const VkPhysicalDeviceLimits& limits = device.properties.limits;
  const bool software = device.kind == DeviceKind::Software;
  // AES-128 on an H100, in GB/s for groups of 256 and 512: CTR 440, 567; GCM 224, 264.
  groupSize = software ? 256 : 512;
  while (groupSize > std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]))
    groupSize /= 2;
  // A processor has no banks, and would only spend time filling the copies.
  tableCopies = software ? 1 : 32;
  while (tableCopies * kKiB + sizeof(kernel::uvec4) > limits.maxComputeSharedMemorySize) tableCopies /= 2;
  // Enough to keep every multiprocessor busy to the end. With 16,384 the H100 loses a fifth to starting them.
  tasksWanted = software ? 8 : 2048;
  conflictFree = device.properties.vendorID == kNvidia && tableCopies == 32;
}

Ciphers::Ciphers(const Device& device, Commands& commands, SlotTable& keys, SlotTable& carries)
    : device_(device),
      commands_(commands),
      keys_(keys),
      carries_(carries),
      tuning_(device.physical()),
      tables_(device, sizeof(kernel::Tables), Placement::Device),
      hostRecords_(device, Placement::Host),
      deviceRecords_(device, Placement::Device) {
  static constexpr kernel::Tables kTables = kernel::makeTables();
  commands_.begin();
  commands_.stage("tables");
  device_->vkCmdUpdateBuffer(commands_.handle(), bufferOf(tables_.memory()), 0, sizeof kTables, &kTables);
  commands_.submitAndWait();
}

Range Ciphers::tables() const { return {tables_.memory(), tables_.size()}; }

Memory Ciphers::zeros() const { return tables_.memory() + offsetof(kernel::Tables, zeros); }

const Pipeline& Ciphers::pipeline(std::span<const uint32_t> spirv, uint32_t buffers,
                                  const std::vector<uint32_t>& constants) {
  return pipelines_.try_emplace({spirv.data(), constants}, device_, spirv, Bindings{buffers}, constants)
      .first->second;
}

std::vector<Range> Ciphers::beginWith(size_t outcomeCount, const std::vector<ByteView>& parts) {
  const auto roomFor = [](uint64_t size) { return roundUp(size + 1, kBindingAlignment); };
  const uint64_t resultsSize = sizeof(Report) + outcomeCount * sizeof(kernel::uvec4);
  uint64_t total = roomFor(resultsSize);
  for (const ByteView part : parts) total += roomFor(part.size());
  const DeviceBuffer& host = hostRecords_.atLeast(total);
  const Memory device = deviceRecords_.atLeast(total).memory();

  std::memset(host.mapped().data(), 0, resultsSize);
  new (host.mapped().data()) Report;
  results_ = {device, resultsSize};
  std::vector<Range> ranges;
  uint64_t at = roomFor(resultsSize);
  for (const ByteView part : parts) {
    std::copy(part.begin(), part.end(), host.mapped().subspan(at).begin());
    ranges.push_back({device + at, roomFor(part.size())});
    at += roomFor(part.size());
  }
  commands_.begin();
  commands_.stage("records");
  commands_.copy(device, host.memory(), total);
  return ranges;
}

void Ciphers::recordKeySetup(Memory request) {
  const Range keys = rangeOf(keys_);
  beginWith(0, {});
  commands_.stage("key");
  commands_.dispatch(
      {pipeline(kKeySetupSpirv, 4, {}), {results_, tables(), keys, {request, sizeof(kernel::KeyRequest)}}});
}

void Ciphers::record(AesPlan& plan) {
  const Tasks tasks = cutIntoTasks(plan, tuning_, device_.limits().maxStorageBufferRange);
  const auto messageCount = static_cast<uint32_t>(plan.messages.size());
  const Range keys = rangeOf(keys_);
  const Range carries = rangeOf(carries_);
  const std::vector<Range> sent = beginWith(
      plan.gcm ? messageCount : 0, {bytesOf(plan.messages), bytesOf(plan.ivBlocks), bytesOf(tasks.records)});
  const std::vector<Range> common = {results_, tables(), keys, sent[0], sent[1], carries};
  const std::vector<uint32_t> constants = {tuning_.groupSize, plan.rounds, tuning_.tableCopies,
                                           plan.gcm ? 1U : 0U};

  for (const TaskGroup& group : tasks.groups) {
    std::vector<Range> buffers = common;
    // Tasks that only hash write nothing, but the binding must hold something.
    buffers.insert(buffers.end(),
                   {sent[2],
                    {group.input.start, group.input.size},
                    group.output.start ? Range{group.output.start, group.output.size} : results_});
    commands_.stage("cipher");
    commands_.dispatch({pipeline(kAesTasksSpirv, kMostBuffers, constants),
                        buffers,
                        viewOf(&group.first, sizeof group.first),
                        {group.count, 1}});
  }
  if (!plan.gcm) return;
  commands_.stage("tags");
  commands_.dispatch({pipeline(kGcmOutcomesSpirv, static_cast<uint32_t>(common.size()), constants),
                      common,
                      viewOf(&messageCount, sizeof messageCount),
                      {static_cast<uint32_t>(divideUp(messageCount, tuning_.groupSize)), 1}});
}

Results Ciphers::finish() {
  const DeviceBuffer& host = hostRecords_.current();
  commands_.stage("report");
  commands_.copy(host.memory(), results_.memory, results_.size);
  commands_.submitAndWait();

  const auto* report = reinterpret_cast<const Report*>(host.mapped().data());
  if ((report->faults & Report::kUnfinished) != 0)
    fail(PXC_ERROR_DEVICE, "the Vulkan driver cut a shader short");
  return {report->faults,
          {reinterpret_cast<const kernel::uvec4*>(report + 1),
           (results_.size - sizeof(Report)) / sizeof(kernel::uvec4)}};
}

}  // namespace pxc::vk
