// People join streams by concatenating them, so a fragmented file may have later headers, and times that
// restart. This puts every fragment on the timeline of the first header's tracks.
#pragma once

#include <map>

#include "media/mp4/samples.h"

namespace pxc::mp4 {

// A later header has other tracks than the first. That is no damage to skip, since the fragments after it
// must not be read with an earlier header.
class ForeignHeader : public Error {
  using Error::Error;
};

struct PlacedFragment {
  size_t track;
  ByteView box;
  TrackFragment fragment;
};

class Joins : public NonCopyable {
 public:
  explicit Joins(const std::vector<Track>& first) : first_(first) {}

  bool isEmpty() const { return !hasLaterHeader_ && restarts_.empty(); }
  // Throws ForeignHeader. The same header may be added again.
  void addHeader(uint64_t offset, Bytes body, const std::string& name);
  // Returns the tracks of the latest header before that offset, in the order of the first header's.
  const std::vector<Track>& tracksAt(uint64_t offset) const;

  // Notes a restart if these fragments of one `moof` box begin before `endTimes`, which must be exact.
  void findRestart(uint64_t offset, std::span<const PlacedFragment> fragments,
                   std::span<const int64_t> endTimes);
  // Gives the samples their times, and advances the track's end time.
  void retime(uint64_t offset, PlacedFragment& placed, int64_t& endTime) const;

 private:
  struct Header {
    Bytes body;
    std::vector<Track> tracks;
  };

  int64_t delayAt(uint64_t offset) const;
  int64_t startOf(uint64_t offset, const PlacedFragment& placed, int64_t endTime) const;

  const std::vector<Track>& first_;
  bool hasLaterHeader_ = false;
  std::map<uint64_t, Header> headers_;    // by offset; only those that differ from the one before
  std::map<uint64_t, int64_t> restarts_;  // the delay in microseconds, by the offset from which it holds
  uint64_t headersSize_ = 0;
};

}  // namespace pxc::mp4
