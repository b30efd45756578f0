#include "media/sealed_header.h"

#include <algorithm>
#include <bit>

#include "frames/recipients.h"
#include "media/ebml.h"

namespace pxc::media {
namespace {

// The first copy of the preamble must start within kMaxFrontSize, and the last end within
// kMaxSealedHeaderSize.
constexpr uint64_t kMaxFrontSize = kMiB;
constexpr uint64_t kMaxSealedHeaderSize = 32 * kMiB;
constexpr uint64_t kMaxCuesSize = 32 * kMiB;
constexpr size_t kLengthSize = 4;

bool holds(ByteView bytes, std::string_view text) {
  return std::search(bytes.begin(), bytes.end(), text.begin(), text.end()) != bytes.end();
}

bool isInTrackList(uint32_t id) { return id == ebml::kTrackEntry || id == ebml::kCrc32 || id == ebml::kVoid; }

// Returns nothing unless a length within the limit is here, and then that magic.
std::optional<size_t> prefixedSizeAt(BlockReader& file, uint64_t offset, std::string_view magic,
                                     size_t maxSize) {
  const ByteView start = file.peek(offset, kLengthSize + magic.size());
  if (start.size() < kLengthSize || !std::ranges::equal(start.subspan(kLengthSize), viewOf(magic)))
    return std::nullopt;
  const uint64_t size = readBigEndian(start.first(kLengthSize));
  return size <= maxSize ? std::optional(size) : std::nullopt;
}

Bytes recipientsAt(BlockReader& file, uint64_t offset) {
  const std::optional<size_t> size = prefixedSizeAt(file, offset, age::kMagic, frames::kMaxRecipientsSize);
  const ByteView bytes = file.peek(offset + kLengthSize, size.value_or(0));
  return {bytes.begin(), bytes.end()};
}

}  // namespace

SealedHeader::SealedHeader(BlockReader& file, const Location& location) {
  const size_t copies = findPreamble(file, location);
  if (file.peek(size_, 1).empty() && (copies == 0 || copies < preamble_.tracks.size()))
    failUnknown(location.name);
  const ByteView header = file.peek(0, size_);
  if (copies == 0) {
    if (holds(header, "PXCV") || holds(header, "PXCA"))
      fail(PXC_ERROR_AUTHENTICATION, "the preamble is damaged");
    if (!ebml::startsWith(header, ebml::kHeader)) failUnknown(location.name);
    fail(PXC_ERROR_FORMAT, "{} is not a sealed file: it is ordinary Matroska, which 'pixelcrypt pack' seals",
         location.name);
  }
  const ByteView front = header.first(firstCopy_);
  checkTracks(front, header, copies);
  readInfo(front);
  locateCues(front, header);
}

size_t SealedHeader::findPreamble(BlockReader& file, const Location& location) {
  size_t copies = 0;
  while (size_ < (copies == 0 ? kMaxFrontSize : kMaxSealedHeaderSize) && !file.peek(size_, 1).empty() &&
         !file.isSyncPoint(size_)) {
    const std::optional<size_t> length = prefixedSizeAt(file, size_, "PXCS", frames::kMaxPreambleSize);
    if (!length) {
      ++size_;
      continue;
    }
    const ByteView copy = file.peek(size_ + kLengthSize, *length);
    if (copy.size() < *length) failUnknown(location.name);
    preamble_ = frames::Preamble::parse(copy);
    if (copies++ == 0) {
      firstCopy_ = size_;
      preambleBytes_.assign(copy.begin(), copy.end());
    }
    if (!std::ranges::equal(copy, preambleBytes_))
      fail(PXC_ERROR_AUTHENTICATION, "a track is foreign: the tracks come from different sealed files");
    size_ += kLengthSize + *length;
    // The search goes on through the recipients, so that damage to their length hides no track from a key
    // file.
    if (recipients_.empty()) recipients_ = recipientsAt(file, size_);
  }
  return copies;
}

// Damage to the list of tracks can only make it seem shorter, so the copies of the preamble are counted too.
void SealedHeader::checkTracks(ByteView front, ByteView header, size_t copies) const {
  size_t entries = 0;
  if (const std::optional<ebml::Element> start = ebml::findLast(front, ebml::kTracks)) {
    ebml::Element tracks = *start;
    tracks.body = header.subspan(start->body.data() - header.data());
    tracks.body = tracks.body.first(std::min<uint64_t>(tracks.size, tracks.body.size()));
    // An entry's own children, which follow where its size is damaged, have other IDs.
    for (auto child = tracks.takeChild(); child && isInTrackList(child->id); child = tracks.takeChild())
      entries += child->id == ebml::kTrackEntry ? 1 : 0;
  }
  const size_t listed = preamble_.tracks.size();
  if (std::max(entries, copies) > listed)
    fail(PXC_ERROR_AUTHENTICATION, "a track is foreign: {} were sealed, and the file has {}", listed,
         std::max(entries, copies));
  if (copies == listed) return;
  if (entries == copies)
    fail(PXC_ERROR_AUTHENTICATION, "a track was removed: {} were sealed, and the file has {}", listed,
         copies);
  fail(PXC_ERROR_AUTHENTICATION, "a track is foreign, or its copy of the preamble is damaged");
}

int64_t SealedHeader::microsecondsOf(double ticks) const {
  constexpr double kMaxMicroseconds = 1e18;
  const double microseconds = ticks * static_cast<double>(nanosecondsPerTick_) / 1000;
  return microseconds > 0 ? static_cast<int64_t>(std::min(microseconds, kMaxMicroseconds)) : 0;
}

void SealedHeader::readInfo(ByteView front) {
  const std::optional<ebml::Element> info = ebml::findLast(front, ebml::kInfo);
  if (!info) return;
  nanosecondsPerTick_ = info->number(ebml::kTimestampScale).value_or(nanosecondsPerTick_);
  const std::optional<ebml::Element> duration = info->child(ebml::kDuration);
  const size_t size = duration ? duration->body.size() : 0;
  if (size == sizeof(double))
    duration_ = microsecondsOf(std::bit_cast<double>(readBigEndian(duration->body)));
  if (size == sizeof(float))
    duration_ = microsecondsOf(std::bit_cast<float>(static_cast<uint32_t>(readBigEndian(duration->body))));
}

void SealedHeader::locateCues(ByteView front, ByteView header) {
  const std::optional<ebml::Element> segment = ebml::findLast(front, ebml::kSegment);
  if (!segment) return;
  segmentStart_ = segment->body.data() - front.data();
  std::optional<ebml::Element> seekHead = segment->child(ebml::kSeekHead);
  while (const std::optional<ebml::Element> seek = seekHead ? seekHead->takeChild() : std::nullopt) {
    const std::optional<uint64_t> position = seek->number(ebml::kSeekPosition);
    if (position && seek->number(ebml::kSeekId) == ebml::kCues) cuesOffset_ = segmentStart_ + *position;
  }
  if (!cuesOffset_ || *cuesOffset_ >= header.size()) return;
  if (const std::optional<ebml::Element> cues = ebml::Element::at(header.subspan(*cuesOffset_)))
    cues_.assign(cues->body.begin(), cues->body.end());
  cuesOffset_.reset();
}

std::vector<Cue> SealedHeader::readCues(Source& source) const {
  Bytes fetched;
  if (cuesOffset_) {
    const Bytes start = source.read(*cuesOffset_, ebml::kMaxHeaderSize);
    const std::optional<ebml::Element> cues = ebml::Element::at(start);
    if (cues && cues->id == ebml::kCues)
      fetched =
          source.read(*cuesOffset_ + (cues->body.data() - start.data()), std::min(cues->size, kMaxCuesSize));
  }
  ebml::Element rest{ebml::kCues, 0, cuesOffset_ ? fetched : cues_};
  std::vector<Cue> cues;
  while (const std::optional<ebml::Element> point = rest.takeChild()) {
    const std::optional<uint64_t> time = point->number(ebml::kCueTime);
    const std::optional<ebml::Element> place = point->child(ebml::kCueTrackPositions);
    const std::optional<uint64_t> cluster = place ? place->number(ebml::kCueClusterPosition) : std::nullopt;
    if (point->id != ebml::kCuePoint || !time || !cluster) continue;
    const uint64_t offset = segmentStart_ + *cluster + place->number(ebml::kCueRelativePosition).value_or(0);
    if (offset < std::min<uint64_t>(source.size(), INT64_MAX))
      cues.push_back({microsecondsOf(static_cast<double>(*time)), offset});
  }
  return cues;
}

}  // namespace pxc::media
