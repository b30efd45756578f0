// The preamble that starts a sealed stream. See docs/format.md.
#pragma once

#include "base/host_crypto.h"
#include "base/wire.h"

namespace pxc::frames {

// Sealed files are written in the latest version. Desktops need nothing that the first lacks.
constexpr uint8_t kFirstVersion = 1;
constexpr uint8_t kLatestVersion = 2;
constexpr size_t kMaxPreambleSize = kMiB;
// A Matroska track number of one byte goes up to this.
constexpr size_t kMaxTracks = 126;
constexpr size_t kMaxKeyNameSize = 255;

// The player shows the Picture track. A Video track is only stored, and the Description describes the others.
enum class TrackKind : uint8_t { Picture = 1, Audio, Subtitle, Video, Data, Description };

const char* nameOf(TrackKind kind);

struct TimeBase {
  uint32_t numerator = 1;
  uint32_t denominator = 1;

  // Rounds down, and saturates far enough from int64_t's limits that times can be added.
  int64_t microseconds(int64_t ticks) const;
};

struct Track {
  TrackKind kind;
  TimeBase timeBase;
  Bytes setup;
  // The first version has neither of these.
  std::string codec{};
  std::string language{};
};

struct Preamble {
  uint8_t version = kFirstVersion;
  Bytes keyName{};
  std::array<uint8_t, 32> salt{};
  int64_t duration = 0;  // microseconds, as the source declared it; 0 if unknown
  std::vector<Track> tracks{};
  std::array<uint8_t, 16> keyCheck{};

  // Checks the hash, which detects accidental damage. Only the key check detects tampering.
  static Preamble parse(ByteView bytes);
  // Returns the bytes that the key check covers.
  Bytes body() const;
  Bytes serialise() const;
  // Returns the hash that every message authenticates.
  Digest hash() const;
};

}  // namespace pxc::frames
