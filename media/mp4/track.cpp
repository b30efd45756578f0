#include "media/mp4/track.h"

extern "C" {
#include <libavutil/mathematics.h>
}

namespace pxc::mp4 {
namespace {

constexpr size_t kMaxEntries = 1024;
constexpr uint32_t kVisualFieldsSize = 78;
// QuickTime's later versions of an audio sample entry have more fields.
constexpr std::array<uint32_t, 3> kAudioFieldsSizes = {28, 44, 64};
constexpr std::array<uint8_t, 8> kEmptyList{};

std::string typeIn(Fields& fields) {
  const ByteView type = fields.bytes(4);
  return {type.begin(), type.end()};
}

void readEncryption(ByteView information, SampleEntry& entry) {
  Fields original(requireBox(information, "frma"));
  entry.format = typeIn(original);
  FullBox scheme(requireBox(information, "schm"));
  const std::string name = typeIn(scheme);
  entry.scheme = schemeNamed(name);
  if (!entry.scheme) {
    fail(PXC_ERROR_UNSUPPORTED,
         "the file is encrypted with the {} scheme{}; pixelcrypt has cenc, cens, cbc1 and cbcs", name,
         name == "itun"   ? ", which is Apple's FairPlay"
         : name == "piff" ? ", which is Smooth Streaming's"
                          : "");
  }
  FullBox defaults(requireBox(information, "schi/tenc"));
  entry.encryption = EncryptionInfo::read(defaults);
}

SampleEntry entryOf(const Box& box, TrackKind kind, uint8_t listVersion) {
  if (kind == TrackKind::Text) return {box, box.type, box.body};
  Fields fields(box.body);
  const uint64_t version = listVersion == 0 ? readBigEndian(Fields(box.body).bytes(10).last(2)) : 0;
  const ByteView own = fields.bytes(
      kind == TrackKind::Picture ? kVisualFieldsSize : kAudioFieldsSizes.at(std::min<uint64_t>(version, 2)));
  SampleEntry entry{box, box.type, own};
  for (const Box& child : boxesIn(fields.rest())) {
    if (child.type == "sinf" && !entry.scheme) readEncryption(child.body, entry);
    if (child.type != "sinf") entry.boxes.push_back(child);
  }
  return entry;
}

std::vector<Box> entriesIn(ByteView table) {
  FullBox list(findBox(table, "stsd").value_or(kEmptyList));
  list.bytes(4);
  return boxesIn(list.rest());
}

// A `tx3g` track whose handler is `text` holds the names of chapters.
TrackKind kindOf(const std::string& handler, ByteView table) {
  if (handler == "vide") return TrackKind::Picture;
  if (handler == "soun") return TrackKind::Audio;
  if (handler != "text" && handler != "sbtl" && handler != "subt") return TrackKind::Other;
  const std::vector<Box> entries = entriesIn(table);
  const std::string type = entries.size() == 1 ? entries[0].type : "";
  return type == "wvtt" || type == "stpp" || (type == "tx3g" && handler == "sbtl") ? TrackKind::Text
                                                                                   : TrackKind::Other;
}

// Empty edits delay the track, and the next one says where it starts. Edits that only continue it are joined.
void readEdits(ByteView list, uint32_t movieScale, bool hasKnownLength, Track& track) {
  constexpr uint32_t kUnitRate = 0x10000;
  const int64_t rounding = static_cast<int64_t>(divideUp(track.timeScale, movieScale));
  FullBox edits(list);
  int64_t end = 0;
  std::optional<int64_t> shownUntil;
  for (auto left = edits.number<uint32_t>(); left > 0; --left) {
    const uint64_t length = std::min(edits.wide(), kMaxTime);
    const int64_t start = edits.version == 1 ? edits.number<int64_t>() : edits.number<int32_t>();
    const auto rate = edits.number<uint32_t>();
    const uint64_t ticks =
        av_rescale_rnd(static_cast<int64_t>(length), track.timeScale, movieScale, AV_ROUND_UP);
    const int64_t from =
        std::exchange(end, static_cast<int64_t>(std::min(end + std::min(ticks, kMaxTime), kMaxTime)));
    if (start < 0) continue;
    edits.require(static_cast<uint64_t>(start) < kMaxTime);
    if (!shownUntil) {
      track.shownFrom = from;
      track.shift = from - start;
    } else if (from != *shownUntil || std::abs(start + track.shift - from) > rounding) {
      track.hasCuts = true;
    }
    // Some muxers leave the rate of a lone edit at 0.
    if (rate != kUnitRate && (rate > 1 || shownUntil || left > 1)) track.hasCuts = true;
    shownUntil = length > 0 && hasKnownLength ? end : INT64_MAX;
  }
  track.shownUntil = shownUntil.value_or(INT64_MAX);
}

SampleDefaults defaultsFor(uint32_t id, ByteView extensions) {
  for (const Box& box : boxesIn(extensions)) {
    if (box.type != "trex") continue;
    FullBox fields(box.body);
    if (fields.number<uint32_t>() == id)
      return {fields.number<uint32_t>(), fields.number<uint32_t>(), fields.number<uint32_t>(),
              fields.number<uint32_t>()};
  }
  return {};
}

Track trackOf(ByteView box, ByteView movie) {
  FullBox header(requireBox(box, "tkhd"));
  header.wide();
  header.wide();
  FullBox handler(requireBox(box, "mdia/hdlr"));
  handler.bytes(4);
  const std::string type = typeIn(handler);
  const ByteView table = requireBox(box, "mdia/minf/stbl");
  const TrackKind kind = kindOf(type, table);
  Track track{header.number<uint32_t>(),
              header.has(1),
              kind,
              type,
              timeScaleOf(requireBox(box, "mdia/mdhd")),
              movie,
              box,
              table};

  const std::optional<ByteView> extensions = findBox(movie, "mvex");
  if (extensions) track.defaults = defaultsFor(track.id, *extensions);
  if (kind == TrackKind::Other) return track;
  FullBox list(requireBox(track.table, "stsd"));
  const std::vector<Box> entries = entriesIn(table);
  list.require(!entries.empty() && entries.size() <= kMaxEntries);
  for (const Box& entry : entries) track.entries.push_back(entryOf(entry, kind, list.version));
  track.groups = SeigGroups::in(track.table);
  // Without `mehd`, the header was written before the length of the fragments was known.
  if (const auto edits = findBox(box, "edts/elst"))
    readEdits(*edits, timeScaleOf(requireBox(movie, "mvhd")), !extensions || findBox(*extensions, "mehd"),
              track);
  return track;
}

}  // namespace

Bytes SampleEntry::clearBox() const {
  Bytes children;
  for (const Box& child : boxes) append(children, boxOf(child.type, {child.body}));
  return boxOf(format, {fields, children});
}

bool Track::isEncrypted() const {
  return std::ranges::any_of(entries, [](const SampleEntry& entry) { return entry.scheme.has_value(); }) ||
         std::ranges::any_of(entriesIn(table),
                             [](const Box& entry) { return entry.type.starts_with("enc"); });
}

EncryptionInfo EncryptionInfo::read(Fields& fields) {
  const uint8_t pattern = fields.bytes(2).back();
  EncryptionInfo group{fields.number<uint8_t>() != 0, fields.number<uint8_t>()};
  fields.fill(group.keyId);
  // With no pattern, every block is encrypted.
  if (pattern >> 4 != 0) group.pattern = {static_cast<uint32_t>(pattern >> 4), pattern & 15U};
  const bool hasConstantIv = group.isProtected && group.perSampleIvSize == 0;
  const uint8_t size = hasConstantIv ? fields.number<uint8_t>() : group.perSampleIvSize;
  fields.require(size == 8 || size == 16 || (size == 0 && !group.isProtected));
  if (hasConstantIv) std::copy_n(fields.bytes(size).begin(), size, group.iv.begin());
  return group;
}

SeigGroups SeigGroups::in(ByteView parent) {
  SeigGroups groups;
  for (const Box& box : boxesIn(parent)) {
    if (box.type != "sgpd") continue;
    FullBox fields(box.body);
    if (typeIn(fields) != "seig") continue;
    const uint32_t length = fields.version >= 1 ? fields.number<uint32_t>() : 0;
    if (fields.version >= 2) groups.defaultIndex = fields.number<uint32_t>();
    for (auto left = fields.number<uint32_t>(); left > 0; --left) {
      if (fields.version >= 1 && length == 0) fields.number<uint32_t>();
      groups.entries.push_back(EncryptionInfo::read(fields));
    }
  }
  return groups;
}

uint32_t timeScaleOf(ByteView header) {
  FullBox fields(header);
  fields.wide();
  fields.wide();
  const auto scale = fields.number<int32_t>();
  fields.require(scale > 0);
  return scale;
}

std::vector<Track> tracksIn(ByteView movie) {
  std::vector<Track> tracks;
  for (const Box& box : boxesIn(movie)) {
    if (box.type != "trak") continue;
    if (tracks.size() == kMaxTracks) fail(PXC_ERROR_LIMIT, "the file has more than {} tracks", kMaxTracks);
    tracks.push_back(trackOf(box.body, movie));
  }
  return tracks;
}

}  // namespace pxc::mp4
