// Finds a lost reference picture in H.264 that is to be decoded, since libavcodec fills the gap without a
// sign.
#pragma once

#include "codec/h264/sequencer.h"
#include "media/ffmpeg.h"

namespace pxc::media {

class ReferenceCheck {
 public:
  explicit ReferenceCheck(const AVCodecParameters& parameters);

  // Takes each packet in turn. It is always false for another codec, and once the sequencer could not follow.
  bool followsLoss(const AVPacket& packet);

 private:
  void takeConfig(ByteView bytes);

  bool isFollowing_ = false;
  uint32_t lengthSize_ = 0;
  h264::ParameterSets sets_;
  h264::Sequencer sequencer_;
};

}  // namespace pxc::media
