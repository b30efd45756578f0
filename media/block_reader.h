// Finds the Matroska blocks that hold a sealed file's messages. It relies on no size but a block's own, and
// wherever the next block is not where that says, it searches. So damage costs only the messages that it
// hits.
#pragma once

#include <map>

#include "media/source.h"

namespace pxc::media {

struct StoredBlock {
  uint64_t offset;
  uint32_t track;  // as the container numbers it, but from 0
  ByteView bytes;  // until the reader's next call
};

class BlockReader {
 public:
  explicit BlockReader(Source& source) : source_(source) {}

  // Fewer at the end. Until `next` or `moveTo` is called, all of the file from its start is kept.
  ByteView peek(uint64_t offset, size_t size);
  // Whether a cluster starts here, or a block that surely holds a message.
  bool isSyncPoint(uint64_t offset);
  // The next block is the first that can be found from here on.
  void moveTo(uint64_t offset);
  // None at the end.
  std::optional<StoredBlock> next();

 private:
  struct Candidate;

  std::optional<Candidate> candidateAt(uint64_t offset);
  std::optional<Candidate> follow(uint64_t offset);
  std::optional<uint64_t> search(const std::optional<Candidate>& suspect);
  bool isMisreadingOf(const Candidate& suspect, uint64_t offset);
  bool followsAGap(const Candidate& candidate) const;
  std::optional<StoredBlock> take(const Candidate& candidate);
  void release(uint64_t before);

  Source& source_;
  // It lets a pipe be searched again from inside the latest block, which a hole may have shortened.
  Bytes window_;
  uint64_t windowStart_ = 0;
  bool windowReachesEnd_ = false;
  std::optional<uint64_t> expected_;
  uint64_t searchFrom_ = 0;
  std::map<uint32_t, int64_t> latestTimes_;  // of each track
  uint64_t takenUpTo_ = 0;
  uint64_t overlap_ = 0;  // bytes given more than once, less those given once since
};

}  // namespace pxc::media
