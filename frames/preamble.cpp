#include "frames/preamble.h"

#include <climits>

namespace pxc::frames {
namespace {

constexpr std::array<uint8_t, 4> kMagic = {'P', 'X', 'C', 'S'};

Bytes hashedPart(const Preamble& preamble) {
  Bytes bytes = preamble.body();
  append(bytes, preamble.keyCheck);
  return bytes;
}

std::string readName(WireReader& reader) {
  const Bytes name = reader.lengthPrefixed<uint8_t>();
  return {name.begin(), name.end()};
}

Track readTrack(WireReader& reader, uint8_t version) {
  Track track{static_cast<TrackKind>(reader.number<uint8_t>()),
              {reader.number<uint32_t>(), reader.number<uint32_t>()},
              reader.lengthPrefixed<uint32_t>()};
  const TrackKind lastKind = version == kFirstVersion ? TrackKind::Audio : TrackKind::Description;
  if (track.kind < TrackKind::Picture || track.kind > lastKind)
    fail(PXC_ERROR_VERSION, "a track is of a kind that this release lacks; upgrade pixelcrypt");
  if (version > kFirstVersion) {
    track.codec = readName(reader);
    track.language = readName(reader);
  }
  const auto [numerator, denominator] = track.timeBase;
  reader.require(numerator > 0 && numerator <= INT_MAX && denominator > 0 && denominator <= INT_MAX);
  return track;
}

}  // namespace

const char* nameOf(TrackKind kind) {
  constexpr std::array kNames = {"picture", "audio", "subtitles", "video", "data", "description"};
  return kNames.at(static_cast<size_t>(kind) - 1);
}

int64_t TimeBase::microseconds(int64_t ticks) const {
  __extension__ using Wide = __int128;
  constexpr Wide kMaxTime = INT64_MAX / 4;
  const Wide scaled = Wide{ticks} * numerator * 1000000;
  const Wide rounded = (scaled - (scaled < 0 ? denominator - 1 : 0)) / denominator;
  return static_cast<int64_t>(std::clamp(rounded, -kMaxTime, kMaxTime));
}

Preamble Preamble::parse(ByteView bytes) {
  if (bytes.size() > kMaxPreambleSize)
    fail(PXC_ERROR_LIMIT, "the preamble is past the limit of {} MiB", kMaxPreambleSize / kMiB);
  const ByteView hashed = bytes.first(bytes.size() - std::min(bytes.size(), sizeof(Digest)));
  const Digest digest = sha256(hashed);
  if (!std::equal(digest.begin(), digest.end(), bytes.subspan(hashed.size()).begin(), bytes.end())) {
    fail(PXC_ERROR_AUTHENTICATION, "the preamble is damaged");
  }

  WireReader reader(hashed, PXC_ERROR_FORMAT, "the preamble is malformed");
  std::array<uint8_t, 4> magic{};
  reader.fill(magic);
  reader.require(magic == kMagic);
  Preamble preamble{reader.number<uint8_t>()};
  if (preamble.version < kFirstVersion || preamble.version > kLatestVersion) {
    fail(PXC_ERROR_VERSION,
         "this is format version {}, and this release reads up to version {}; upgrade pixelcrypt",
         preamble.version, kLatestVersion);
  }
  preamble.keyName = reader.lengthPrefixed<uint8_t>();
  reader.fill(preamble.salt);
  preamble.duration = reader.number<int64_t>();
  const auto trackCount = reader.number<uint8_t>();
  if (trackCount > kMaxTracks)
    fail(PXC_ERROR_LIMIT, "{} tracks are past the limit of {}", trackCount, kMaxTracks);
  for (int i = 0; i < trackCount; ++i) preamble.tracks.push_back(readTrack(reader, preamble.version));
  reader.fill(preamble.keyCheck);
  reader.require(trackCount > 0 && preamble.duration >= 0 && reader.rest().empty());
  return preamble;
}

Bytes Preamble::body() const {
  Bytes bytes(kMagic.begin(), kMagic.end());
  bytes.push_back(version);
  appendLengthPrefixed<uint8_t>(bytes, keyName);
  append(bytes, salt);
  appendBigEndian(bytes, static_cast<uint64_t>(duration), 8);
  appendBigEndian(bytes, tracks.size(), 1);
  for (const Track& track : tracks) {
    appendBigEndian(bytes, static_cast<uint8_t>(track.kind), 1);
    appendBigEndian(bytes, track.timeBase.numerator, 4);
    appendBigEndian(bytes, track.timeBase.denominator, 4);
    appendLengthPrefixed<uint32_t>(bytes, track.setup);
    if (version == kFirstVersion) continue;
    appendLengthPrefixed<uint8_t>(bytes, viewOf(track.codec));
    appendLengthPrefixed<uint8_t>(bytes, viewOf(track.language));
  }
  return bytes;
}

Bytes Preamble::serialise() const {
  Bytes bytes = hashedPart(*this);
  append(bytes, sha256(bytes));
  return bytes;
}

Digest Preamble::hash() const { return sha256(hashedPart(*this)); }

}  // namespace pxc::frames
