// Rebuilds an MP4 track's edit list. The demuxer has applied the source's: at each cut it gives the packets
// that decoding needs, marked as hidden, at times that overlap the others'. The muxer's own list hides only
// the start.
#pragma once

#include "media/ffmpeg.h"

namespace pxc::media {

class EditList {
 public:
  // Moves the packet to the media's timeline, on which nothing overlaps.
  void place(AVPacket& packet);
  bool isNeeded() const { return isNeeded_; }
  // Takes and returns the body of the `trak` box. The packets' times were in `given`, and the media's are in
  // `media`.
  Bytes applyTo(ByteView trak, AVRational given, AVRational media) const;

 private:
  struct Edit {
    int64_t shift = 0;
    int64_t start = INT64_MAX;  // of what it shows
    int64_t end = INT64_MIN;
  };

  std::vector<Edit> edits_;
  int64_t mediaStart_ = 0;
  int64_t mediaEnd_ = 0;
  int64_t latest_ = 0;  // a decoding time, before the shift
  bool wasHidden_ = false;
  bool isNeeded_ = false;
};

}  // namespace pxc::media
