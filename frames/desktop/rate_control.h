// Chooses the JPEG quality at which a frame fits a budget, from the sizes of the frames before it.
#pragma once

#include "codec/picture.h"

namespace pxc::frames {

class RateControl {
 public:
  // Below this, pictures are hard to make out and hardly smaller.
  static constexpr int kMinQuality = 15;

  explicit RateControl(int maxQuality) : maxQuality_(maxQuality) {}

  int qualityFor(uint64_t jpegPixels, uint64_t budget) const;
  void learn(const Picture& update, uint64_t payloadSize, int quality);

 private:
  int maxQuality_;
  double bytesPerPixel_ = 0.1;  // at quality 50
  uint64_t losslessBytes_ = 0;
};

}  // namespace pxc::frames
