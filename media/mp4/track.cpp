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

std::string typeIn(Fields& fields) {
  const ByteView type = fields.bytes(4);
  return {type.begin(), type.end()};
}

void readEncryption(ByteView information, SampleEntry& entry) {
  Fields original(requireBox(information, "frma"));
  entry.format = typeIn(original);
  FullBox scheme(requireBox(information, "schm"));
  const std::string name = typeIn(scheme);
  if (name != "cenc" && name != "cbcs")
    fail(PXC_ERROR_UNSUPPORTED, "the file is encrypted with the {} scheme; pixelcrypt has cenc and cbcs",
         name);
  entry.scheme = name == "cenc" ? Scheme::Cenc : Scheme::Cbcs;
  FullBox defaults(requireBox(information, "schi/tenc"));
  entry.encryption = EncryptionInfo::read(defaults);
}

SampleEntry entryOf(const Box& box, TrackKind kind, uint8_t listVersion) {
  Fields fields(box.body);
  const uint64_t version = listVersion == 0 ? readBigEndian(Fields(box.body).bytes(10).last(2)) : 0;
  const ByteView own = fields.bytes(
      kind == TrackKind::Picture ? kVisualFieldsSize : kAudioFieldsSizes.at(std::min<uint64_t>(version, 2)));
  SampleEntry entry{box.type, own};
  Bytes config(own.begin(), own.end());
  for (const Box& child : boxesIn(fields.rest())) {
    if (child.type == "sinf" && !entry.scheme) readEncryption(child.body, entry);
    if (child.type == "sinf") continue;
    entry.boxes.push_back(child);
    if (child.type != "btrt") append(config, child.body);
  }
  for (const char* type : {"avcC", "hvcC"}) {
    if (const auto record = findBox(fields.rest(), type)) config.assign(record->begin(), record->end());
  }
  entry.config = std::make_shared<const Bytes>(std::move(config));
  return entry;
}

// Empty edits delay the track, and the first non-empty edit says where it starts. Later edits are ignored.
void readEdits(ByteView list, uint32_t movieScale, bool isFragmented, Track& track) {
  FullBox edits(list);
  for (auto left = edits.number<uint32_t>(); left > 0; --left) {
    const uint64_t length = std::min(edits.wide(), kMaxTime);
    const int64_t start = edits.version == 1 ? edits.number<int64_t>() : edits.number<int32_t>();
    edits.bytes(4);
    const uint64_t ticks =
        av_rescale_rnd(static_cast<int64_t>(length), track.timeScale, movieScale, AV_ROUND_UP);
    const auto end = static_cast<int64_t>(std::min(track.shownFrom + std::min(ticks, kMaxTime), kMaxTime));
    if (start < 0) {
      track.shift = track.shownFrom = end;
      continue;
    }
    edits.require(static_cast<uint64_t>(start) < kMaxTime);
    track.shift -= start;
    if (left == 1 && length > 0 && !isFragmented) track.shownUntil = end;
    return;
  }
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
  const TrackKind kind = type == "vide"   ? TrackKind::Picture
                         : type == "soun" ? TrackKind::Audio
                                          : TrackKind::Other;
  Track track{header.number<uint32_t>(),
              header.has(1),
              kind,
              type,
              timeScaleOf(requireBox(box, "mdia/mdhd")),
              box,
              requireBox(box, "mdia/minf/stbl")};

  const std::optional<ByteView> extensions = findBox(movie, "mvex");
  if (extensions) track.defaults = defaultsFor(track.id, *extensions);
  if (kind == TrackKind::Other) return track;
  FullBox list(requireBox(track.table, "stsd"));
  list.bytes(4);
  const std::vector<Box> entries = boxesIn(list.rest());
  list.require(!entries.empty() && entries.size() <= kMaxEntries);
  for (const Box& entry : entries) track.entries.push_back(entryOf(entry, kind, list.version));
  track.groups = SeigGroups::in(track.table);
  if (const auto edits = findBox(box, "edts/elst"))
    readEdits(*edits, timeScaleOf(requireBox(movie, "mvhd")), extensions.has_value(), track);
  return track;
}

}  // namespace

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
