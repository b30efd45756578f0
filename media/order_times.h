// Gives times of showing to H.264 pictures whose container, such as AVI, knows only when each is decoded.
#pragma once

#include <deque>
#include <map>

#include "codec/h264/sequencer.h"
#include "media/source_tracks.h"

namespace pxc::media {

class OrderTimes {
 public:
  // Its time is that of its decoding. It will have the time of the picture that is decoded at its turn to be
  // shown.
  void add(Sample sample, const h264::SequencedPicture& picture, int64_t duration);
  void finish() { settleDownTo(0); }
  // In the order of decoding, once its time is known.
  std::optional<Sample> take();
  bool isEmpty() const { return waiting_.empty(); }

 private:
  struct Waiting {
    Sample sample;
    int64_t decodeTime;
    bool settled = false;
  };

  void settleDownTo(size_t count);

  std::deque<Waiting> waiting_;
  std::multimap<int32_t, Waiting*> unsettled_;
  std::deque<int64_t> times_;  // that no picture has been given yet
  std::deque<int64_t> history_;
};

}  // namespace pxc::media
