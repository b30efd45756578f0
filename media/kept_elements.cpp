#include "media/kept_elements.h"

#include <algorithm>

#include "media/ebml.h"

namespace pxc::ebml {
namespace {

constexpr size_t kMaxTopLevelCount = 1024;
// This is more than a SeekHead and the longer sizes of the elements that are written anew.
constexpr size_t kHeadSlack = 4 * kKiB;
constexpr std::array kKeptIds = {kInfo, kTracks, kChapters, kTags};
// These children depend on how the blocks were written, so they stay the muxer's.
constexpr std::array kMuxersInfoIds = {kTimestampScale, kDuration, kMuxingApp, kWritingApp};
constexpr std::array kMuxersTrackIds = {
    kTrackNumber, kTrackType,    kFlagLacing, kDefaultDuration, kTrackTimestampScale,
    kCodecId,     kCodecPrivate, kCodecDelay, kSeekPreRoll,     kContentEncodings};
// FFmpeg makes a stream of video, audio, subtitles and metadata.
constexpr std::array<uint64_t, 4> kStreamTrackTypes = {1, 2, 17, 33};

[[noreturn]] void failMalformed() { fail(PXC_ERROR_FORMAT, "its Matroska header is malformed"); }

struct Child : Element {
  ByteView whole;
};

// Leaves out padding, and the checksum, which any change would spoil.
std::vector<Child> childrenIn(ByteView body) {
  std::vector<Child> children;
  for (Element rest{.id = 0, .size = 0, .body = body}; !rest.body.empty();) {
    const ByteView start = rest.body;
    const std::optional<Element> next = rest.takeChild();
    if (!next || next->size != next->body.size()) failMalformed();
    if (next->id != kVoid && next->id != kCrc32)
      children.push_back({*next, start.first(start.size() - rest.body.size())});
  }
  return children;
}

// Returns the first such child, or an empty one.
Child childIn(ByteView body, Id id) {
  const std::vector<Child> children = childrenIn(body);
  const auto found = std::ranges::find(children, id, &Child::id);
  return found != children.end() ? *found : Child{};
}

// An element's place in a file.
struct Placed {
  uint32_t id;
  uint64_t start;
  uint64_t bodyStart;
  uint64_t end;
};

std::optional<Placed> placedAt(media::Source& source, uint64_t offset) {
  const Bytes header = source.read(offset, kMaxHeaderSize);
  const std::optional<Element> element = Element::at(header);
  if (!element) return std::nullopt;
  const uint64_t bodyStart = offset + (element->body.data() - header.data());
  return Placed{element->id, offset, bodyStart, bodyStart + element->size};
}

Bytes readWhole(media::Source& source, const Placed& element, uint64_t room) {
  if (element.end - element.start > room)
    fail(PXC_ERROR_LIMIT, "its Matroska header is past the limit of {} MiB", kMaxKeptSize / kMiB);
  Bytes whole = source.read(element.start, element.end - element.start);
  if (whole.size() != element.end - element.start) failMalformed();
  return whole;
}

struct SegmentLayout {
  uint64_t start;    // of the Segment's body, from which positions count
  uint64_t headEnd;  // where the Clusters begin
  std::vector<Placed> elements{};

  void add(const Placed& element) {
    if (elements.size() == kMaxTopLevelCount) failMalformed();
    if (std::ranges::count(elements, element.start, &Placed::start) == 0) elements.push_back(element);
  }
};

void followSeekHead(media::Source& source, ByteView seekHead, SegmentLayout& layout) {
  for (const Child& seek : childrenIn(childIn(seekHead, kSeekHead).body)) {
    const std::optional<uint64_t> id = seek.number(kSeekId);
    const std::optional<uint64_t> position = seek.number(kSeekPosition);
    if (!position || id == kCluster) continue;
    const std::optional<Placed> element = placedAt(source, layout.start + *position);
    if (element && element->id == id) layout.add(*element);
  }
}

// Finds the elements before the first Cluster, and those that a SeekHead lists.
SegmentLayout layoutOf(media::Source& source) {
  std::optional<Placed> element = placedAt(source, 0);
  while (element && element->id != kSegment) element = placedAt(source, element->end);
  if (!element) failMalformed();
  SegmentLayout layout{element->bodyStart, element->bodyStart};
  while ((element = placedAt(source, layout.headEnd)) && element->id != kCluster) {
    layout.add(*element);
    layout.headEnd = element->end;
  }
  uint64_t room = kMaxKeptSize;
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows
  for (size_t i = 0; i < layout.elements.size(); ++i) {
    if (layout.elements[i].id != kSeekHead) continue;
    const Bytes seekHead = readWhole(source, layout.elements[i], room);
    room -= seekHead.size();
    followSeekHead(source, seekHead, layout);
  }
  return layout;
}

std::vector<Child> streamEntriesIn(ByteView elements) {
  std::vector<Child> entries = childrenIn(childIn(elements, kTracks).body);
  std::erase_if(entries, [](const Child& entry) {
    return entry.id != kTrackEntry || childIn(entry.body, kCodecId).whole.empty() ||
           std::ranges::count(kStreamTrackTypes, entry.number(kTrackType).value_or(0)) == 0;
  });
  return entries;
}

// Returns the muxer's element with only the children that are listed, and with the source's in place of the
// rest.
Bytes merged(const Child& written, const Child& kept, std::span<const Id> muxersIds) {
  Bytes body;
  for (const Child* parent : {&written, &kept}) {
    for (const Child& child : childrenIn(parent->body)) {
      if ((std::ranges::count(muxersIds, child.id) > 0) == (parent == &written)) append(body, child.whole);
    }
  }
  return elementOf(written.id, body);
}

Bytes mergedTracks(ByteView written, ByteView kept, std::span<const WrittenTrack> tracks) {
  const std::vector<Child> writtenEntries = streamEntriesIn(written);
  const std::vector<Child> keptEntries = streamEntriesIn(kept);
  if (writtenEntries.size() != tracks.size()) failMalformed();
  Bytes body;
  for (size_t i = 0; i < tracks.size(); ++i) {
    if (tracks[i].sourceIndex >= keptEntries.size()) failMalformed();
    std::vector<Id> muxersIds(kMuxersTrackIds.begin(), kMuxersTrackIds.end());
    if (tracks[i].isConverted) muxersIds.push_back(kAudio);
    append(body, merged(writtenEntries[i], keptEntries[tracks[i].sourceIndex], muxersIds));
  }
  return elementOf(kTracks, body);
}

// Attachments have new UIDs, so their tags stay the muxer's.
Bytes tagsIn(ByteView elements, bool ofAttachments) {
  Bytes tags;
  for (const Child& element : childrenIn(elements)) {
    for (const Child& tag : childrenIn(element.id == kTags ? element.body : ByteView())) {
      if ((childIn(tag.body, kTargets).number(kTagAttachmentUid).value_or(0) != 0) == ofAttachments)
        append(tags, tag.whole);
    }
  }
  return tags;
}

// Its size does not depend on the positions.
Bytes seekHeadFor(const std::vector<std::pair<uint32_t, uint64_t>>& positions) {
  Bytes seeks;
  for (const auto& [id, position] : positions) {
    Bytes numbers;
    appendBigEndian(numbers, id, 4);
    appendBigEndian(numbers, position, 8);
    Bytes seek = elementOf(kSeekId, ByteView(numbers).first(4));
    append(seek, elementOf(kSeekPosition, ByteView(numbers).last(8)));
    append(seeks, elementOf(kSeek, seek));
  }
  return elementOf(kSeekHead, seeks);
}

// Puts a SeekHead before the elements, and pads them to the size of the head that they replace.
Bytes headOf(ByteView elements, const SegmentLayout& layout) {
  const std::vector<Child> children = childrenIn(elements);
  std::vector<std::pair<uint32_t, uint64_t>> positions;
  positions.reserve(children.size() + 1);
  for (const Child& child : children) positions.emplace_back(child.id, child.whole.data() - elements.data());
  if (const auto cues = std::ranges::find(layout.elements, kCues, &Placed::id); cues != layout.elements.end())
    positions.emplace_back(kCues, cues->start - layout.start);
  const size_t seekHeadSize = seekHeadFor(positions).size();
  for (auto& [id, position] : std::span(positions).first(children.size())) position += seekHeadSize;
  Bytes head = seekHeadFor(positions);
  append(head, elements);
  const uint64_t needed = head.size() + elementOf(kVoid, {}).size();
  if (needed > layout.headEnd - layout.start)
    fail(PXC_ERROR_FORMAT, "the muxer left no room for the source's Matroska header");
  append(head, elementOf(kVoid, Bytes(layout.headEnd - layout.start - needed)));
  return head;
}

}  // namespace

KeptElements elementsToKeep(media::Source& source) {
  Bytes kept;
  for (const Placed& element : layoutOf(source).elements) {
    if (std::ranges::count(kKeptIds, element.id) > 0)
      append(kept, readWhole(source, element, kMaxKeptSize - kept.size()));
  }
  // Keep nothing that could not be put back.
  childrenIn(childIn(kept, kInfo).body);
  tagsIn(kept, false);
  const size_t trackCount = streamEntriesIn(kept).size();
  return {std::move(kept), trackCount};
}

size_t roomFor(ByteView kept) { return kept.size() + kHeadSlack; }

Patch restoredHead(media::Source& written, ByteView kept, std::span<const WrittenTrack> tracks) {
  const SegmentLayout layout = layoutOf(written);
  const Bytes head = written.read(layout.start, layout.headEnd - layout.start);
  if (childIn(head, kInfo).whole.empty()) failMalformed();
  Bytes elements = merged(childIn(head, kInfo), childIn(kept, kInfo), kMuxersInfoIds);
  append(elements, mergedTracks(head, kept, tracks));
  append(elements, childIn(kept, kChapters).whole);
  append(elements, childIn(head, kAttachments).whole);
  Bytes tags = tagsIn(kept, false);
  append(tags, tagsIn(head, true));
  if (!tags.empty()) append(elements, elementOf(kTags, tags));
  return {layout.start, headOf(elements, layout)};
}

}  // namespace pxc::ebml
