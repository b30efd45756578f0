#include "vk/ciphers.h"

#include <algorithm>
#include <cstring>

#include "core/kernel/tables.h"

namespace pxc::vk {
namespace {

// As shaders/tasks.glsl has them.
struct TaskPush {
  uint32_t firstTask;
  uint32_t taskCount;
  uint32_t rounds;
  uint32_t sectorSize;
};

// As shaders/gcm_outcomes.comp has them.
struct TagPush {
  uint32_t messageCount;
  uint32_t rounds;
};

Range rangeOf(SlotTable& table) {
  const Memory memory = table.memory();
  return {memory, table.size()};
}

}  // namespace

Ciphers::Ciphers(const Device& device, const Tuning& tuning, Commands& commands, SlotTable& keys,
                 SlotTable& carries)
    : device_(device),
      commands_(commands),
      keys_(keys),
      carries_(carries),
      tuning_(tuning),
      shaders_(device.physical(), tuning),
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

Range Ciphers::keys() { return rangeOf(keys_); }

Memory Ciphers::zeros() const { return tables_.memory() + offsetof(kernel::Tables, zeros); }

const Pipeline& Ciphers::pipeline(const Shader& shader, uint32_t buffers) {
  const auto& [spirv, constants] = shader;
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
  commands_.dispatch({pipeline(CipherShaders::keySetup(), 4),
                      {results_, tables(), keys, {request, sizeof(kernel::KeyRequest)}}});
}

void Ciphers::record(Plan& plan) {
  const Tasks tasks(plan, tuning_, device_.physical());
  const Range keys = rangeOf(keys_);
  const Range carries = rangeOf(carries_);
  const std::vector<Range> sent = beginWith(
      plan.outcomeCount, {bytesOf(plan.messages), bytesOf(plan.workBlocks), bytesOf(tasks.records)});
  const std::vector<Range> common = {results_, tables(), keys, sent[0], sent[1], carries};
  const auto groupsFor = [&](uint32_t invocations) {
    return static_cast<uint32_t>(divideUp(invocations, tuning_.launchFor(plan.mode).groupSize));
  };
  // A binding must hold something, even where its tasks have no bytes.
  const auto bound = [this](const Window& window) {
    return window.start ? Range{window.start, window.size} : results_;
  };
  const auto runTasks = [&](const char* stage, const Shader& shader, bool taskForEachInvocation) {
    for (const TaskGroup& group : tasks.groups) {
      std::vector<Range> buffers = common;
      buffers.insert(buffers.end(), {sent[2], bound(group.input), bound(group.output)});
      const TaskPush push{group.first, group.count, plan.rounds, plan.framing.unit};
      commands_.stage(stage);
      commands_.dispatch({pipeline(shader, kMostBuffers),
                          buffers,
                          viewOf(&push, sizeof push),
                          {taskForEachInvocation ? groupsFor(group.count) : group.count, 1}});
    }
  };

  if (plan.mode == Mode::Cbc && plan.decrypting) runTasks("chains", shaders_.cbcChains(), true);
  runTasks("cipher", shaders_.tasks(plan), plan.isSerial());
  if (plan.mode != Mode::Gcm && plan.mode != Mode::ChaCha20Poly1305) return;
  const TagPush push{static_cast<uint32_t>(plan.messages.size()), plan.rounds};
  commands_.stage("tags");
  commands_.dispatch({pipeline(shaders_.tags(plan), static_cast<uint32_t>(common.size())),
                      common,
                      viewOf(&push, sizeof push),
                      {groupsFor(push.messageCount), 1}});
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
