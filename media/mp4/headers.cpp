#include "media/mp4/headers.h"

namespace pxc::mp4 {
namespace {

// Both headers start with two times. The duration is `gap` bytes after them.
FullBox pastTimes(ByteView body, size_t gap) {
  FullBox header(body);
  header.wide();
  header.wide();
  header.bytes(gap);
  return header;
}

Bytes withDuration(ByteView parent, std::string_view type, size_t gap, uint64_t duration) {
  const ByteView body = requireBox(parent, type);
  FullBox header = pastTimes(body, gap);
  const ByteView field = header.bytes(header.version == 1 ? 8 : 4);
  Bytes edited(body.begin(), field.begin());
  appendBigEndian(edited, duration, field.size());
  edited.insert(edited.end(), field.end(), body.end());
  return withBox(parent, type, edited);
}

}  // namespace

uint32_t idOfTrack(ByteView trak) { return pastTimes(requireBox(trak, "tkhd"), 0).number<uint32_t>(); }
uint64_t durationOfTrack(ByteView trak) { return pastTimes(requireBox(trak, "tkhd"), 8).wide(); }
Bytes withTrackDuration(ByteView trak, uint64_t duration) { return withDuration(trak, "tkhd", 8, duration); }
Bytes withMovieDuration(ByteView moov, uint64_t duration) { return withDuration(moov, "mvhd", 4, duration); }

Box firstSampleEntry(ByteView trak) {
  FullBox entries(requireBox(trak, kSampleEntries));
  entries.number<uint32_t>();
  return boxesIn(entries.rest()).at(0);
}

Bytes withSampleEntry(ByteView trak, const Box& entry) {
  Bytes entries = {0, 0, 0, 0, 0, 0, 0, 1};
  append(entries, boxOf(entry.type, {entry.body}));
  return withBox(trak, kSampleEntries, entries);
}

}  // namespace pxc::mp4
