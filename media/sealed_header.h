// What stands before a sealed file's first message. Only the preamble must be intact: the rest is a hint.
#pragma once

#include "frames/preamble.h"
#include "media/block_reader.h"

namespace pxc::media {

struct Cue {
  int64_t microseconds;
  uint64_t offset;  // of a block, or a little before it
};

class SealedHeader {
 public:
  // Throws if a track has been added or removed, or comes from elsewhere.
  SealedHeader(BlockReader& file, const Location& location);

  uint64_t size() const { return size_; }
  ByteView preambleBytes() const { return preambleBytes_; }
  const frames::Preamble& preamble() const { return preamble_; }
  // The container's, in microseconds; 0 if it has none.
  int64_t duration() const { return duration_; }
  // In the file's order. Another muxer may have put them at the end.
  std::vector<Cue> readCues(Source& source) const;

 private:
  // Gives the count of its copies.
  size_t findPreamble(BlockReader& file, const Location& location);
  void checkTracks(ByteView front, ByteView header, size_t copies) const;
  void readInfo(ByteView front);
  void locateCues(ByteView front, ByteView header);
  int64_t microsecondsOf(double ticks) const;

  uint64_t size_ = 0;
  uint64_t firstCopy_ = 0;
  Bytes preambleBytes_;
  frames::Preamble preamble_;
  uint64_t nanosecondsPerTick_ = 1000000;
  int64_t duration_ = 0;
  uint64_t segmentStart_ = 0;
  std::optional<uint64_t> cuesOffset_;
  Bytes cues_;  // if they are in the header
};

}  // namespace pxc::media
