// Reads the video track a picture at a time. A picture is dropped if the next one is already due.
#pragma once

#include <pixelcrypt/vulkan.h>

#include <optional>

#include "codec/picture.h"

namespace pxc::player {

constexpr uint32_t kPictureTrack = 0;

// Times are in microseconds. The image stays valid until the next is decoded.
struct Frame {
  pxc_vulkan_picture picture;
  Size shownSize;
  int64_t time;
  int64_t previousTime;  // equal to `time` for the first picture
};

class PictureFeed : public NonCopyable {
 public:
  // A picture is taken only once the next has arrived, unless the next cannot be read yet.
  virtual bool canAdvance(int64_t now) = 0;
  // Returns nothing if the picture was dropped as late, or at the end.
  virtual std::optional<Frame> advance(int64_t now) = 0;
  // Seeks all of the input's tracks.
  virtual void seek(int64_t time) = 0;
  // Returns whether pictures are still to come from packets that have been taken.
  virtual bool holdsPictures() const { return false; }

  // Returns the time of the latest picture taken, or of the track's end once that has come.
  int64_t time() const { return time_; }
  bool hasEnded() const { return ended_; }

 protected:
  int64_t time_ = 0;
  bool ended_ = false;
};

}  // namespace pxc::player
