// Times that start at 0 and do not fall, from a source whose own may be missing or jump back.
#pragma once

#include "media/contents.h"

namespace pxc::media {

class Timeline {
 public:
  // `origin` is the source's time that becomes 0, in microseconds.
  Timeline(const TrackInfo& track, int64_t origin);

  // Returns a decoded picture's time, which is later than the one before.
  int64_t place(int64_t sourceTime, int64_t duration) { return advance(sourceTime, durationOr(duration), 1); }
  // Gives the packet both its times. Its presentation time keeps its distance from its decoding time.
  void place(AVPacket& packet);
  // Does the same for a track whose packets need be in no order, such as subtitles.
  void shift(AVPacket& packet);

  // Returns a picture's usual duration if it has none of its own.
  int64_t durationOr(int64_t duration) const { return duration > 0 ? duration : usualDuration_; }
  int64_t end() const { return end_; }

 private:
  int64_t advance(int64_t sourceTime, int64_t duration, int64_t minStep);

  int64_t offset_;
  int64_t second_;
  int64_t usualDuration_;
  bool isVideo_;
  int reorderCount_;
  std::optional<int64_t> sourceDecodeTime_;
  std::optional<int64_t> latest_;
  bool hasShown_ = false;
  int64_t end_ = 0;
};

}  // namespace pxc::media
