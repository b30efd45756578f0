// Detects a lost reference picture in H.264 that is to be decoded, since libavcodec fills the gap silently.
#pragma once

#include "codec/h264/sequencer.h"
#include "media/ffmpeg.h"

namespace pxc::media {

class ReferenceCheck {
 public:
  explicit ReferenceCheck(const AVCodecParameters& parameters);

  // Call it for each packet in turn. It always returns false for another codec, and after the sequencer has
  // failed.
  bool followsLoss(const AVPacket& packet);

 private:
  void takeConfig(ByteView bytes);

  bool isFollowing_ = false;
  uint32_t lengthSize_ = 0;
  h264::ParameterSets sets_;
  h264::Sequencer sequencer_;
};

}  // namespace pxc::media
