// Everything before a sealed file's first message. Only the preamble must be intact: the rest is a hint.
#pragma once

#include "frames/preamble.h"
#include "media/block_reader.h"

namespace pxc::media {

struct Cue {
  int64_t microseconds;
  uint64_t offset;  // at a block, or a little before it
};

class SealedHeader {
 public:
  // Throws if a track has been added or removed, or comes from elsewhere.
  SealedHeader(BlockReader& file, const Location& location);

  uint64_t size() const { return size_; }
  ByteView preambleBytes() const { return preambleBytes_; }
  const frames::Preamble& preamble() const { return preamble_; }
  // Returns the age file of the recipients, unchecked, or nothing if there is none.
  ByteView recipients() const { return recipients_; }
  // Returns the container's duration in microseconds, or 0 if it has none.
  int64_t duration() const { return duration_; }
  // Returns the cues in the file's order. Another muxer may have put them at the end of the file.
  std::vector<Cue> readCues(Source& source) const;

 private:
  // Returns how many copies of the preamble there are.
  size_t findPreamble(BlockReader& file, const Location& location);
  void checkTracks(ByteView front, ByteView header, size_t copies) const;
  void readInfo(ByteView front);
  void locateCues(ByteView front, ByteView header);
  int64_t microsecondsOf(double ticks) const;

  uint64_t size_ = 0;
  uint64_t firstCopy_ = 0;
  Bytes preambleBytes_;
  frames::Preamble preamble_;
  Bytes recipients_;
  uint64_t nanosecondsPerTick_ = 1000000;
  int64_t duration_ = 0;
  uint64_t segmentStart_ = 0;
  std::optional<uint64_t> cuesOffset_;
  Bytes cues_;  // empty unless the Cues are in the header
};

}  // namespace pxc::media
