// Gives presentation times to H.264 pictures whose container, such as AVI, has only decoding times.
#pragma once

#include <deque>
#include <map>

#include "codec/h264/sequencer.h"
#include "media/source_tracks.h"

namespace pxc::media {

class PtsGenerator {
 public:
  // The sample's time must be its decoding time. The nth picture in output order is then presented at the nth
  // decoding time.
  void add(Sample sample, const h264::SequencedPicture& picture, int64_t duration);
  void finish() { assignDownTo(0); }
  // Returns the samples in decoding order, each once its presentation time is known.
  std::optional<Sample> take();
  bool isEmpty() const { return waiting_.empty(); }

 private:
  struct Waiting {
    Sample sample;
    int64_t decodeTime;
    bool hasPts = false;
  };

  void assignDownTo(size_t count);

  std::deque<Waiting> waiting_;
  std::multimap<int32_t, Waiting*> unassigned_;
  std::deque<int64_t> times_;  // the times not yet assigned to a picture
  std::deque<int64_t> history_;
};

}  // namespace pxc::media
