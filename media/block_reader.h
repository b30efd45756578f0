// Finds the Matroska blocks that hold a sealed file's messages. It relies on no size but a block's own, and
// searches wherever the next block is not at the expected offset. So damage costs only the messages that it
// hits.
#pragma once

#include <map>

#include "media/source.h"

namespace pxc::media {

struct StoredBlock {
  uint64_t offset;
  uint32_t track;  // the Matroska track number, less 1
  ByteView bytes;  // valid until the reader's next call
};

class BlockReader {
 public:
  explicit BlockReader(Source& source) : source_(source) {}

  // Returns fewer bytes at the end of the file. Until `next` or `moveTo` is called, all that was read is
  // kept.
  ByteView peek(uint64_t offset, size_t size);
  // Returns whether a Cluster starts here, or a block that certainly holds a message.
  bool isSyncPoint(uint64_t offset);
  // Makes `next` return the first block that can be found from this offset on.
  void moveTo(uint64_t offset);
  // Returns nothing at the end of the file.
  std::optional<StoredBlock> next();

 private:
  struct Candidate;

  std::optional<Candidate> candidateAt(uint64_t offset);
  std::optional<Candidate> follow(uint64_t offset);
  std::optional<uint64_t> search(const std::optional<Candidate>& suspect);
  bool leadsToABlock(const Candidate& candidate);
  bool hidesABlock(const Candidate& candidate);
  bool isMisreadingOf(const Candidate& suspect, uint64_t offset);
  bool followsAGap(const Candidate& candidate) const;
  std::optional<StoredBlock> take(const Candidate& candidate);
  void release(uint64_t before);

  Source& source_;
  // The window lets a pipe be searched again from inside the latest block, which a hole may have shortened.
  Bytes window_;
  uint64_t windowStart_ = 0;
  bool windowReachesEnd_ = false;
  std::optional<uint64_t> expected_;
  uint64_t searchFrom_ = 0;
  std::map<uint32_t, int64_t> latestTimes_;  // by track
  uint64_t takenUpTo_ = 0;
  uint64_t overlap_ = 0;  // bytes returned more than once, less those returned only once since
};

}  // namespace pxc::media
