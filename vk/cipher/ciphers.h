// Records the cipher shaders' work, so that a caller can put more stages behind it in the same submission.
#pragma once

#include "base/parallel.h"
#include "engine/compute_backend.h"
#include "vk/cipher/records.h"
#include "vk/cipher/shaders.h"
#include "vk/cipher/tasks.h"

namespace pxc::vk {

class Ciphers : public NonCopyable {
 public:
  static constexpr uint32_t kMaxBuffers = 9;

  Ciphers(const Device& device, const Tuning& tuning, Commands& commands, SlotTable& keys,
          SlotTable& streamStates);

  // Each of these begins the command buffer. Follow it with `finish`.
  void recordKeySetup(Memory request);
  void record(Plan& plan) { record(plan, records_, {}); }
  // Records into another submission, and uploads `extra` for its later stages. Returns where `extra` went.
  Range record(Plan& plan, Records& records, ByteView extra);
  Range results() const { return records_.results(); }
  Results finish() { return records_.finish(); }

  Memory zeros() const;
  // The threads that copy large messages for all of the device's decoders.
  Workers& copiers() { return copiers_; }

  // These serve other shaders that use keys or write a report. Call `keys` before `beginWith`.
  Range keys();
  std::vector<Range> beginWith(size_t outcomeCount, const std::vector<ByteView>& parts) {
    return records_.beginWith(outcomeCount, parts);
  }
  const Pipeline& pipeline(const Shader& shader, uint32_t buffers) {
    return pipelines_.get({shader, {buffers}});
  }
  PipelineCache& pipelines() { return pipelines_; }
  // What every engine's self-test runs, the slowest to compile first.
  std::vector<BoundShader> selfTestShaders() const;
  Range tables() const;
  const CipherShaders& shaders() const { return shaders_; }

 private:
  const Device& device_;
  Commands& commands_;
  SlotTable& keys_;
  SlotTable& streamStates_;
  Tuning tuning_;
  CipherShaders shaders_;
  DeviceBuffer tables_;
  Records records_;
  Tasks tasks_;
  Workers copiers_;
  PipelineCache pipelines_;
};

}  // namespace pxc::vk
