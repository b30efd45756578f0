// Takes the picture track a picture at a time. One that the next has overtaken is not drawn.
#pragma once

#include <pixelcrypt/vulkan.h>

#include <optional>

#include "codec/picture.h"

namespace pxc::app {

constexpr uint32_t kPictureTrack = 0;

// Times are in microseconds. The image lasts until the next is decoded.
struct Frame {
  pxc_vulkan_picture picture;
  Size shownSize;
  int64_t time;
  int64_t previousTime;  // its own for the first
};

class PictureFeed : public NonCopyable {
 public:
  // A picture is taken only with the next in sight, unless that has to wait.
  virtual bool canAdvance(int64_t now) = 0;
  // Nothing if the picture was overtaken at this time, or at the end.
  virtual std::optional<Frame> advance(int64_t now) = 0;
  // Moves all of the input's tracks.
  virtual void seek(int64_t time) = 0;
  // Whether pictures whose packets have been taken are still to come.
  virtual bool holdsPictures() const { return false; }

  // The time of the latest picture taken, or of the track's end once that has come.
  int64_t time() const { return time_; }
  bool hasEnded() const { return ended_; }

 protected:
  int64_t time_ = 0;
  bool ended_ = false;
};

}  // namespace pxc::app
