// What a sealed stream opens with. See docs/format.md.
#pragma once

#include "base/host_crypto.h"
#include "base/wire.h"

namespace pxc::frames {

constexpr uint8_t kFormatVersion = 1;
constexpr size_t kMaxPreambleSize = kMiB;
constexpr size_t kMaxTracks = 16;
constexpr size_t kMaxKeyNameSize = 255;

enum class TrackKind : uint8_t { Picture = 1, Audio = 2 };

struct TimeBase {
  uint32_t numerator = 1;
  uint32_t denominator = 1;

  // Rounds down, and stops far enough from the type's ends that times can be added.
  int64_t microseconds(int64_t ticks) const;
};

struct Track {
  TrackKind kind;
  TimeBase timeBase;
  Bytes setup;
};

struct Preamble {
  Bytes keyName{};
  std::array<uint8_t, 32> salt{};
  int64_t duration = 0;  // microseconds, as the source declared it; 0 if unknown
  std::vector<Track> tracks{};
  std::array<uint8_t, 16> keyCheck{};

  // Checks its hash, which finds accidents. Only the key check finds tampering.
  static Preamble parse(ByteView bytes);
  // What the key check covers.
  Bytes body() const;
  Bytes serialise() const;
  // What every message authenticates.
  Digest hash() const;
};

}  // namespace pxc::frames
