#include "frames/desktop/rate_control.h"

#include <algorithm>
#include <cmath>

namespace pxc::frames {
namespace {

// A JPEG's size goes roughly with this power of its quantisers.
constexpr double kSizeExponent = -0.6;
// The latest frame counts for this much, so that the quality does not flicker.
constexpr double kLatestWeight = 0.5;

// Relative to quality 50, with libjpeg's scaling of the quantisers.
double relativeSize(int quality) {
  return std::pow(quality < 50 ? 50.0 / quality : std::max(2 - quality / 50.0, 0.02), kSizeExponent);
}

}  // namespace

int RateControl::qualityFor(uint64_t jpegPixels, uint64_t budget) const {
  const auto room = static_cast<double>(budget - std::min(losslessBytes_, budget / 2));
  int quality = maxQuality_;
  while (quality > kMinQuality &&
         static_cast<double>(jpegPixels) * bytesPerPixel_ * relativeSize(quality) > room)
    --quality;
  return quality;
}

void RateControl::learn(const Picture& update, uint64_t payloadSize, int quality) {
  uint64_t pixels = 0;
  uint64_t bytes = 0;
  for (const Rectangle& rectangle : update.rectangles) {
    if (rectangle.encoding != Encoding::Jpeg) continue;
    pixels += uint64_t{rectangle.size.width} * rectangle.size.height;
    bytes += rectangle.payloadSize;
  }
  if (pixels == 0) return;
  losslessBytes_ = payloadSize - bytes;
  bytesPerPixel_ = std::lerp(bytesPerPixel_,
                             static_cast<double>(bytes) / static_cast<double>(pixels) / relativeSize(quality),
                             kLatestWeight);
}

}  // namespace pxc::frames
