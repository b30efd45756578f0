// The few Matroska elements (RFC 9559) that we read ourselves.
#pragma once

#include "base/bytes.h"

namespace pxc::ebml {

enum Id : uint32_t {
  kCrc32 = 0xbf,
  kVoid = 0xec,
  kHeader = 0x1a45dfa3,
  kDocType = 0x4282,
  kSegment = 0x18538067,
  kSeekHead = 0x114d9b74,
  kSeekId = 0x53ab,
  kSeekPosition = 0x53ac,
  kInfo = 0x1549a966,
  kTimestampScale = 0x2ad7b1,
  kDuration = 0x4489,
  kTracks = 0x1654ae6b,
  kTrackEntry = 0xae,
  kAttachments = 0x1941a469,
  kChapters = 0x1043a770,
  kTags = 0x1254c367,
  kCues = 0x1c53bb6b,
  kCuePoint = 0xbb,
  kCueTime = 0xb3,
  kCueTrackPositions = 0xb7,
  kCueClusterPosition = 0xf1,
  kCueRelativePosition = 0xf0,
  kCluster = 0x1f43b675,
  kBlockGroup = 0xa0,
  kBlock = 0xa1,
  kSimpleBlock = 0xa3,
};

constexpr size_t kMaxHeaderSize = 12;

// Takes a variable-size integer off the front. Returns nothing if it is malformed or cut off.
std::optional<uint64_t> takeSize(ByteView& bytes);

struct Element {
  uint32_t id;
  uint64_t size;  // as declared
  ByteView body;  // as much of the body as is present

  static std::optional<Element> at(ByteView bytes);
  // Takes the next child element off the front of the body.
  std::optional<Element> takeChild();
  std::optional<Element> child(Id wanted) const;
  std::optional<uint64_t> number(Id wanted) const;
};

// Finds the last occurrence of a four-byte ID. This needs no other element to be intact.
std::optional<Element> findLast(ByteView bytes, Id id);
bool startsWith(ByteView bytes, Id id);

}  // namespace pxc::ebml
