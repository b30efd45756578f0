// Takes the picture track a message at a time. A picture that the next has overtaken is only checked.
#pragma once

#include "apps/pixelcrypt/sealed_input.h"
#include "core/picture.h"

namespace pxc::app {

constexpr uint32_t kPictureTrack = 0;

// Times are in microseconds, and authentic. The image lasts until the next is decoded.
struct Frame {
  pxc_vulkan_picture picture;
  Size shownSize;
  int64_t time;
  int64_t previousTime;
};

class PictureFeed {
 public:
  explicit PictureFeed(SealedInput& input) : input_(input) {}

  // A message is taken only with the next in sight, unless that has to wait.
  bool canAdvance();
  // Nothing if the message was overtaken at this time, or has no picture.
  std::optional<Frame> advance(int64_t now);

  // The time of the latest message taken, and whether that was the track's last.
  int64_t time() const { return time_; }
  bool hasEnded() const { return ended_; }
  void forgetEnd() { ended_ = false; }

 private:
  bool isNextDue(int64_t now);
  int64_t microseconds(int64_t ticks) const {
    return input_.preamble().tracks[kPictureTrack].timeBase.microseconds(ticks);
  }

  SealedInput& input_;
  int64_t time_ = 0;
  bool ended_ = false;
};

}  // namespace pxc::app
