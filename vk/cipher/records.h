// What one submission sends to its shaders, and the report that they send back.
#pragma once

#include "engine/kernels/dialect.h"
#include "vk/commands.h"

namespace pxc::vk {

// The head of shaders/report.glsl's buffer. The messages' outcomes follow it.
struct alignas(16) Report {
  static constexpr uint32_t kUnfinished = 1;
  static constexpr uint32_t kMalformed = 2;
  static constexpr uint32_t kSkipped = 4;
  static constexpr uint32_t kForged = 8;
  uint32_t faults = 0;
  uint32_t two = 2;
};

// Throws if the faults say that a shader was cut short.
void checkFinished(uint32_t faults);

struct Results {
  uint32_t faults;
  std::span<const kernel::uvec4> outcomes;
};

class Records {
 public:
  Records(const Device& device, Commands& commands)
      : commands_(commands), onHost_(device, Placement::Host), onDevice_(device, Placement::Device) {}

  Commands& commands() const { return commands_; }
  // Begins the command buffer, uploads the parts after a report and zeroed outcomes, and returns each part's
  // range.
  std::vector<Range> beginWith(size_t outcomeCount, const std::vector<ByteView>& parts);
  // Where the stages find the report and the outcomes.
  Range results() const { return results_; }
  void submit();
  // Throws if a shader was cut short. The outcomes last until the next recording.
  Results wait();
  Results finish() {
    submit();
    return wait();
  }

 private:
  Commands& commands_;
  GrowingBuffer onHost_;
  GrowingBuffer onDevice_;
  Range results_{};
};

}  // namespace pxc::vk
