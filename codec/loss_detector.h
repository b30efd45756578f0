// Detects a lost reference picture in a clear stream, which libavcodec conceals silently.
#pragma once

#include "codec/nal_codec.h"

namespace pxc {

// It detects nothing in a stream that cannot be followed, such as an interlaced one.
class LossDetector {
 public:
  LossDetector(const NalCodec& codec, ByteView config) : codec_(&codec), follower_(codec.createFollower()) {
    takeConfig(config);
  }

  // Call it when the track's configuration changes. The references are kept.
  void takeConfig(ByteView config) {
    bestEffort([&] {
      const DecoderConfig parsed = codec_->parseConfig(config);
      lengthSize_ = parsed.lengthSize;
      for (const Bytes& nalUnit : parsed.parameterSets) follower_->addParameterSet(nalUnit);
    });
  }

  bool followsLoss(ByteView sample) {
    try {
      const std::optional<FollowedPicture> picture =
          follower_->follow(nalUnitsIn(sample, lengthSize_)).picture;
      return picture && picture->followsLoss;
    } catch (const Error&) {
      restart();
      return false;
    }
  }
  void restart() { follower_->restart(); }

 private:
  const NalCodec* codec_;
  std::unique_ptr<StreamFollower> follower_;
  uint32_t lengthSize_ = 4;
};

}  // namespace pxc
