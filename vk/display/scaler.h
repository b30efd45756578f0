// Resamples a picture onto a rectangle of another image, with compute shaders alone.
#pragma once

#include "vk/commands.h"

namespace pxc::vk {

// Returns the largest centred rectangle in `room` that has the picture's aspect ratio.
VkRect2D fitted(Size picture, Size room);

enum class Filter {
  // Lanczos 3 in two passes, widened when shrinking so that it does not alias.
  Lanczos,
  // One pass of four taps, which aliases below half size.
  Bilinear
};

// A software device gets Bilinear. From 720p to 1080p, llvmpipe spent 25 ms of CPU time on that, and 220 ms
// on Lanczos.
Filter defaultFilter(const Device& device);

class Scaler : public NonCopyable {
 public:
  Scaler(const Device& device, Filter filter);

  // Both images are RGBA8 in the general layout. At 1:1 this is a copy. What was recorded before must have
  // finished.
  void record(Commands& commands, const Image& source, const Image& target, VkRect2D area);

 private:
  // The filter along one axis, as shaders/display/scale.glsl reads it.
  struct Taps {
    uint32_t from = 0;
    uint32_t to = 0;
    uint32_t count = 0;
    std::unique_ptr<DeviceBuffer> table;
  };

  void prepareTaps(Taps& taps, uint32_t from, uint32_t to);
  void recordLanczos(Commands& commands, const Image& source, const Image& target, Point origin, Size size);
  void recordBilinear(Commands& commands, const Image& source, const Image& target, Point origin, Size size);

  const Device& device_;
  Filter filter_;
  // Each is made when first needed, since a picture shown at its own size needs none.
  std::optional<Pipeline> bilinear_;
  std::optional<Pipeline> firstPass_;
  std::optional<Pipeline> secondPass_;
  std::array<Taps, 2> taps_;
  std::unique_ptr<Image> intermediate_;
};

}  // namespace pxc::vk
