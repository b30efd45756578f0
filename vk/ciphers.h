// Records the cipher shaders' work, so that a caller can put more stages behind it in the same submission.
#pragma once

#include <map>

#include "core/compute_backend.h"
#include "vk/cipher_shaders.h"
#include "vk/commands.h"
#include "vk/tasks.h"

namespace pxc::vk {

// The head of shaders/report.glsl's buffer. The messages' outcomes follow it.
struct alignas(16) Report {
  static constexpr uint32_t kUnfinished = 1;
  static constexpr uint32_t kMalformed = 2;
  uint32_t faults = 0;
  uint32_t two = 2;
};

struct Results {
  uint32_t faults;
  std::span<const kernel::uvec4> outcomes;
};

class Ciphers : public Pinned {
 public:
  static constexpr uint32_t kMostBuffers = 9;

  Ciphers(const Device& device, const Tuning& tuning, Commands& commands, SlotTable& keys,
          SlotTable& carries);

  // Each begins the commands. Follow with finish.
  void recordKeySetup(Memory request);
  void record(Plan& plan);
  // Where later stages find the report and the outcomes.
  Range results() const { return results_; }
  // Submits, waits, and throws if a shader was cut short. The outcomes last until the next recording.
  Results finish();

  Memory zeros() const;

  // For other shaders that use keys or make a report. beginWith begins the commands: it sends the parts to
  // the device behind a report and zeroed outcomes, and says where each went. Ask for the keys before that.
  Range keys();
  std::vector<Range> beginWith(size_t outcomeCount, const std::vector<ByteView>& parts);
  const Pipeline& pipeline(const Shader& shader, uint32_t buffers);
  Range tables() const;
  const CipherShaders& shaders() const { return shaders_; }

 private:
  const Device& device_;
  Commands& commands_;
  SlotTable& keys_;
  SlotTable& carries_;
  Tuning tuning_;
  CipherShaders shaders_;
  DeviceBuffer tables_;
  GrowingBuffer hostRecords_;
  GrowingBuffer deviceRecords_;
  Range results_{};
  std::map<std::pair<const uint32_t*, std::vector<uint32_t>>, Pipeline> pipelines_;
};

}  // namespace pxc::vk
