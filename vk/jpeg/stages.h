// The two shaders that decode a JPEG rectangle.
#pragma once

#include "vk/commands.h"

namespace pxc::vk {

struct JpegJob {
  const Rectangle& rectangle;
  Range results;
  Range plaintext;
  uint32_t start;  // the rectangle's byte offset in the plaintext; a multiple of 4
  Memory planes;
  uint8_t orientation = 0;
};

class JpegStages {
 public:
  explicit JpegStages(const Device& device);

  static uint64_t planesSize(const Rectangle& rectangle);
  // Fills the planes if the message is authentic, and reports what is malformed.
  void recordBlocks(Commands& commands, const JpegJob& job) const;
  // Record this in a later stage than recordBlocks. It draws only if no fault has been reported.
  void recordColour(Commands& commands, const JpegJob& job, const Image& image) const;

 private:
  Pipeline blocks_;
  Pipeline colour_;
};

}  // namespace pxc::vk
