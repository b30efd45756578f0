#include "vk/cipher/ciphers.h"

#include "engine/kernels/tables.h"

namespace pxc::vk {
namespace {

constexpr uint32_t kKeySetupBuffers = 4;
// These are the bindings of shaders/cipher/records.glsl.
constexpr uint32_t kCommonBuffers = 6;

// The layout matches the push constants in shaders/cipher/tasks.glsl.
struct TaskPush {
  uint32_t firstTask;
  uint32_t taskCount;
  uint32_t rounds;
  uint32_t sectorSize;
};

// The layout matches the push constants in shaders/cipher/gcm_outcomes.comp.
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
                 SlotTable& streamStates)
    : device_(device),
      commands_(commands),
      keys_(keys),
      streamStates_(streamStates),
      tuning_(tuning),
      shaders_(device.physical(), tuning),
      tables_(device, sizeof(kernel::Tables), Placement::Device),
      records_(device, commands),
      pipelines_(device) {
  static constexpr kernel::Tables kTables = kernel::makeTables();
  commands_.begin();
  commands_.stage("tables");
  commands_.write(tables_.memory(), viewOf(&kTables, sizeof kTables));
  commands_.submitAndWait();
}

std::vector<BoundShader> Ciphers::selfTestShaders() const {
  Plan gcm;
  gcm.mode = Mode::Gcm;
  gcm.rounds = aesRounds(16);
  Plan ctr = gcm;
  ctr.mode = Mode::Ctr;
  return {{shaders_.tasks(gcm), {kMaxBuffers}},
          {CipherShaders::keySetup(), {kKeySetupBuffers}},
          {shaders_.tasks(ctr), {kMaxBuffers}},
          {shaders_.tags(gcm), {kCommonBuffers}}};
}

Range Ciphers::tables() const { return tables_.range(); }

Range Ciphers::keys() { return rangeOf(keys_); }

Memory Ciphers::zeros() const { return tables_.memory() + offsetof(kernel::Tables, zeros); }

void Ciphers::recordKeySetup(Memory request) {
  const Range keys = rangeOf(keys_);
  beginWith(0, {});
  commands_.stage("key");
  commands_.dispatch({pipeline(CipherShaders::keySetup(), kKeySetupBuffers),
                      {results(), tables(), keys, {request, sizeof(kernel::KeyRequest)}}});
}

Range Ciphers::record(Plan& plan, Records& records, ByteView extra) {
  Commands& commands = records.commands();
  tasks_.assign(plan, tuning_, device_.physical());
  const Range keys = rangeOf(keys_);
  const Range streamStates = rangeOf(streamStates_);
  const std::vector<Range> sent = records.beginWith(
      plan.outcomeCount, {bytesOf(plan.messages), bytesOf(plan.workBlocks), bytesOf(tasks_.records), extra});
  const std::vector<Range> common = {records.results(), tables(), keys, sent[0], sent[1], streamStates};
  const auto groupsFor = [&](uint32_t invocations) {
    return static_cast<uint32_t>(divideUp(invocations, tuning_.launchFor(plan.mode).groupSize));
  };
  // A binding must hold something, even where its tasks have no bytes.
  const auto bound = [&](const Window& window) {
    return window.start ? Range{window.start, window.size} : records.results();
  };
  const auto runTasks = [&](const char* stage, const Shader& shader, bool taskForEachInvocation) {
    for (const TaskGroup& group : tasks_.groups) {
      std::vector<Range> buffers = common;
      buffers.insert(buffers.end(), {sent[2], bound(group.input), bound(group.output)});
      const TaskPush push{group.first, group.count, plan.rounds, plan.framing.unit};
      commands.stage(stage);
      commands.dispatch({pipeline(shader, kMaxBuffers),
                         buffers,
                         viewOf(&push, sizeof push),
                         {taskForEachInvocation ? groupsFor(group.count) : group.workgroups, 1}});
    }
  };

  if (plan.mode == Mode::Cbc && plan.decrypting) runTasks("chains", shaders_.cbcChains(), true);
  runTasks("cipher", shaders_.tasks(plan), plan.isSerial());
  if (plan.mode != Mode::Gcm && plan.mode != Mode::ChaCha20Poly1305) return sent[3];
  const TagPush push{static_cast<uint32_t>(plan.messages.size()), plan.rounds};
  commands.stage("tags", tasks_.groups.empty() ? BarrierScope::All : BarrierScope::Shaders);
  commands.dispatch({pipeline(shaders_.tags(plan), kCommonBuffers),
                     common,
                     viewOf(&push, sizeof push),
                     {groupsFor(push.messageCount), 1}});
  return sent[3];
}

}  // namespace pxc::vk
