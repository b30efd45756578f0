// Gives presentation times to pictures whose container, such as AVI, has only decoding times.
#pragma once

#include <deque>
#include <map>

#include "codec/nal_codec.h"
#include "media/ffmpeg.h"

namespace pxc::media {

class PtsGenerator {
 public:
  // The nth picture in output order is presented at the nth decoding time. The packet, which must have its
  // decoding time, must stay in place until `take` has returned true for it.
  void add(AVPacket& packet, const std::optional<FollowedPicture>& picture, int64_t duration);
  void finish() { assignDownTo(0); }
  // Returns true, and forgets the earliest packet, once that has its times.
  bool take();

 private:
  struct Waiting {
    AVPacket* packet;
    bool hasPts = false;
  };

  void assignDownTo(size_t count);

  std::deque<Waiting> waiting_;
  std::multimap<int32_t, Waiting*> unassigned_;
  std::deque<int64_t> times_;  // the times not yet assigned to a picture
  std::deque<int64_t> history_;
  int64_t latestDecodeTime_ = INT64_MIN;
};

}  // namespace pxc::media
