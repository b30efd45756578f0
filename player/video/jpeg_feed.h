// Feeds a sealed file's JPEG pictures. A late picture is authenticated but not decoded.
#pragma once

#include "player/input/sealed_input.h"
#include "player/video/picture_feed.h"

namespace pxc::player {

class JpegFeed : public PictureFeed {
 public:
  explicit JpegFeed(SealedInput& input) : input_(input) {}

  bool canAdvance(int64_t now) override;
  std::optional<Frame> advance(int64_t now) override;
  void seek(int64_t time) override;

 private:
  bool isNextDue(int64_t now);
  int64_t microseconds(int64_t ticks) const {
    return input_.tracks()[kPictureTrack].timeBase.microseconds(ticks);
  }

  SealedInput& input_;
};

}  // namespace pxc::player
