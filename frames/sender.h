// Seals a stream. It makes its own salt and counters, so no nonce can be used twice.
#pragma once

#include <sys/types.h>

#include "frames/message.h"
#include "frames/stream_keys.h"

namespace pxc::frames {

class Sender : public NonCopyable {
 public:
  // The salt and the key check of `preamble` are filled in here.
  Sender(Backend& backend, const Key& userKey, Preamble preamble);

  const Preamble& preamble() const { return preamble_; }
  uint64_t nextCounter(uint32_t track) const { return tracks_.at(track).counter; }
  // Fills in the header's version and previous time.
  Bytes seal(uint32_t track, Header header, ByteView payload);
  // Seals the track's last message.
  Bytes finish(uint32_t track, int64_t endTime) { return seal(track, {.last = true, .time = endTime}, {}); }

 private:
  struct TrackState {
    uint64_t counter = 0;
    int64_t time = 0;
    bool ended = false;
  };

  Preamble preamble_;
  StreamKeys keys_;
  std::vector<TrackState> tracks_;
  pid_t process_;
};

}  // namespace pxc::frames
