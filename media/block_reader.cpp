#include "media/block_reader.h"

#include <algorithm>
#include <array>

#include "frames/message.h"
#include "frames/preamble.h"
#include "media/ebml.h"

namespace pxc::media {
namespace {

constexpr size_t kReadStep = 64 * kKiB;
// A track number of one byte, a timestamp and flags.
constexpr size_t kBlockHeaderSize = 4;
// A message starts with its version, its flags and two times.
constexpr size_t kMessageStartSize = 18;
// The elements between two blocks are a few numbers.
constexpr int kMaxElementsBetween = 16;
constexpr uint64_t kMaxNumberSize = 8;

}  // namespace

struct BlockReader::Candidate {
  // How likely the candidate is to be a block with a message. Random bytes rate Certain once in 2^38 offsets.
  enum class Confidence { Damaged, Likely, Certain };

  uint64_t offset;
  uint64_t messageStart;
  uint64_t end;
  uint32_t track;
  Confidence confidence;
  int64_t time;
  int64_t previousTime;
};

ByteView BlockReader::peek(uint64_t offset, size_t size) {
  const uint64_t skip = offset - windowStart_;
  while (window_.size() < skip + size && !windowReachesEnd_) {
    std::array<uint8_t, kReadStep>
        step;  // NOLINT(cppcoreguidelines-pro-type-member-init): it is only written
    const size_t count = source_.readSome(windowStart_ + window_.size(), step);
    append(window_, ByteView(step).first(count));
    windowReachesEnd_ = count == 0;
  }
  const ByteView rest = ByteView(window_).subspan(std::min<uint64_t>(skip, window_.size()));
  return rest.first(std::min(size, rest.size()));
}

// Bytes are dropped only when that frees most of the window, so that few have to be moved.
void BlockReader::release(uint64_t before) {
  const uint64_t count = std::min<uint64_t>(before - windowStart_, window_.size());
  if (count < window_.size() / 2) return;
  window_.erase(window_.begin(), window_.begin() + static_cast<ptrdiff_t>(count));
  windowStart_ += count;
}

void BlockReader::moveTo(uint64_t offset) {
  if (offset < windowStart_ || offset > windowStart_ + window_.size()) {
    window_.clear();
    windowStart_ = offset;
  }
  windowReachesEnd_ = false;
  expected_.reset();
  searchFrom_ = takenUpTo_ = offset;
  overlap_ = 0;
  latestTimes_.clear();
}

std::optional<BlockReader::Candidate> BlockReader::candidateAt(uint64_t offset) {
  const ByteView start = peek(offset, ebml::kMaxHeaderSize + kBlockHeaderSize + kMessageStartSize);
  if (start.empty()) return std::nullopt;
  ByteView body = start.subspan(1);
  const uint64_t size = ebml::takeSize(body).value_or(0);
  if (std::min<uint64_t>(size, body.size()) < kBlockHeaderSize + kMessageStartSize ||
      size > kBlockHeaderSize + frames::kMaxMessageSize)
    return std::nullopt;
  const uint64_t bodyStart = offset + start.size() - body.size();
  const uint32_t track = body[0] - 0x81U;
  const ByteView message = body.subspan(kBlockHeaderSize);

  constexpr uint8_t kDesktopAndUnusedFlags = 0xd8;
  constexpr uint8_t kLacingAndReserved = 0x76;
  const auto time = static_cast<int64_t>(readBigEndian(message.subspan(2, 8)));
  const auto previousTime = static_cast<int64_t>(readBigEndian(message.subspan(10, 8)));
  const auto isShortTime = [](int64_t ticks) { return ticks >> 56 == ticks >> 63; };
  const bool hasId = start[0] == ebml::kSimpleBlock || start[0] == ebml::kBlock;
  const bool isLikely = message[0] >= frames::kFirstVersion && message[0] <= frames::kLatestVersion &&
                        (message[1] & kDesktopAndUnusedFlags) == 0;
  const bool isTypical = isLikely && track < frames::kMaxTracks && (body[3] & kLacingAndReserved) == 0 &&
                         isShortTime(time) && isShortTime(previousTime);
  if (!hasId && !isTypical) return std::nullopt;
  Candidate::Confidence confidence = Candidate::Confidence::Damaged;
  if (hasId && isLikely)
    confidence = isTypical ? Candidate::Confidence::Certain : Candidate::Confidence::Likely;
  return Candidate{offset,      bodyStart + kBlockHeaderSize, bodyStart + size, track, confidence, time,
                   previousTime};
}

bool BlockReader::isSyncPoint(uint64_t offset) {
  const ByteView id = peek(offset, 4);
  if (ebml::startsWith(id, ebml::kCluster)) return true;
  if (id.empty() || (id[0] != ebml::kSimpleBlock && id[0] != ebml::kBlock)) return false;
  const std::optional<Candidate> candidate = candidateAt(offset);
  return candidate && candidate->confidence == Candidate::Confidence::Certain && !hidesABlock(*candidate);
}

bool BlockReader::leadsToABlock(const Candidate& candidate) {
  const std::optional<Candidate> next = follow(candidate.end);
  return next ? next->confidence == Candidate::Confidence::Certain : peek(candidate.end, 1).empty();
}

// The end of a message can look like an ID and the start of a size, whose rest is the next block's ID and
// size.
bool BlockReader::hidesABlock(const Candidate& candidate) {
  for (uint64_t offset = candidate.offset + 1; offset + kBlockHeaderSize < candidate.messageStart; ++offset) {
    const std::optional<Candidate> inner = candidateAt(offset);
    if (inner && inner->confidence == Candidate::Confidence::Certain &&
        inner->messageStart == candidate.messageStart && leadsToABlock(*inner))
      return true;
  }
  return false;
}

// Walks the elements from `offset`, and returns the block that they lead to.
std::optional<BlockReader::Candidate> BlockReader::follow(uint64_t offset) {
  for (int count = 0; count < kMaxElementsBetween; ++count) {
    if (!ebml::startsWith(peek(offset, 4), ebml::kCluster)) {
      if (const std::optional<Candidate> candidate = candidateAt(offset)) return candidate;
    }
    const ByteView start = peek(offset, ebml::kMaxHeaderSize);
    const std::optional<ebml::Element> element = ebml::Element::at(start);
    if (!element) break;
    offset += element->body.data() - start.data();
    if (element->id == ebml::kCluster || element->id == ebml::kBlockGroup) continue;
    if (element->size > kMaxNumberSize) break;
    offset += element->size;
  }
  return std::nullopt;
}

// The byte before a damaged ID can look like an ID, and the damaged ID like the start of a longer size. The
// right reading is the one whose size leads to the next block.
bool BlockReader::isMisreadingOf(const Candidate& suspect, uint64_t offset) {
  const std::optional<Candidate> other = candidateAt(offset);
  return offset < suspect.offset && other && other->messageStart == suspect.messageStart &&
         leadsToABlock(suspect);
}

// Returns the next sync point. With a suspect block, the search stops at that block's end.
std::optional<uint64_t> BlockReader::search(const std::optional<Candidate>& suspect) {
  for (; (!suspect || searchFrom_ < suspect->end) && !peek(searchFrom_, 1).empty(); ++searchFrom_) {
    if (isSyncPoint(searchFrom_) && !(suspect && isMisreadingOf(*suspect, searchFrom_))) return searchFrom_++;
    if (!suspect) release(searchFrom_);
  }
  return std::nullopt;
}

// A block whose size is wrong may end just where a later one starts, and hide those between.
bool BlockReader::followsAGap(const Candidate& candidate) const {
  const auto latest = latestTimes_.find(candidate.track);
  return latest != latestTimes_.end() && latest->second != candidate.previousTime;
}

// Returns nothing if the file ends inside the block.
std::optional<StoredBlock> BlockReader::take(const Candidate& candidate) {
  const uint64_t size = candidate.end - candidate.messageStart;
  const ByteView bytes = peek(candidate.messageStart, size);
  if (bytes.size() < size) return std::nullopt;
  const uint64_t again =
      std::clamp(takenUpTo_, candidate.messageStart, candidate.end) - candidate.messageStart;
  overlap_ = overlap_ + again - std::min(overlap_ + again, size - again);
  takenUpTo_ = std::max(takenUpTo_, candidate.end);
  latestTimes_[candidate.track] = std::max(candidate.time, candidate.previousTime);
  expected_ = candidate.end;
  // Nested blocks would take quadratic time, so the search stops going back once the overlap is large.
  searchFrom_ = overlap_ <= 2 * frames::kMaxMessageSize ? candidate.messageStart : takenUpTo_;
  if (searchFrom_ > candidate.end) expected_ = searchFrom_;
  return StoredBlock{candidate.offset, candidate.track, bytes};
}

std::optional<StoredBlock> BlockReader::next() {
  release(searchFrom_);
  while (true) {
    const std::optional<Candidate> candidate = expected_ ? follow(*expected_) : std::nullopt;
    if (candidate && candidate->confidence != Candidate::Confidence::Damaged && !followsAGap(*candidate)) {
      if (const std::optional<StoredBlock> block = take(*candidate)) return block;
    }
    expected_ = search(candidate);
    // A damaged message at the expected offset is returned too, so that the receiver can name the damage.
    if (!expected_) return candidate ? take(*candidate) : std::nullopt;
  }
}

}  // namespace pxc::media
