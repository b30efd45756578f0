// The two shaders that decode a JPEG rectangle.
#pragma once

#include "vk/commands.h"
#include "vk/pipeline_cache.h"

namespace pxc::vk {

struct JpegJob {
  const Rectangle& rectangle;
  Range results;
  Range plaintext;
  uint32_t start;  // the rectangle's byte offset in the plaintext; a multiple of 4
  Memory planes;
  uint8_t orientation = 0;
  uint32_t message = 0;  // its index among the outcomes
};

class JpegStages {
 public:
  explicit JpegStages(PipelineCache& pipelines)
      : blocks_(pipelines.get(blocksShader())), colour_(pipelines.get(colourShader())) {}
  static BoundShader blocksShader();
  static BoundShader colourShader();

  static uint64_t planesSize(const Rectangle& rectangle);
  // Fills the planes if the message is authentic, and reports what is forged or malformed.
  void recordBlocks(Commands& commands, const JpegJob& job) const;
  // Record this in a later stage than recordBlocks. It draws only if no fault has been reported.
  void recordColour(Commands& commands, const JpegJob& job, const Image& image) const;

 private:
  const Pipeline& blocks_;
  const Pipeline& colour_;
};

}  // namespace pxc::vk
