// Where a track's samples lie and when they come, from its sample table or from a fragment.
#pragma once

#include "media/mp4/track.h"

namespace pxc::mp4 {

// In the header, or in one fragment: three days of sound and pictures.
constexpr uint64_t kMaxSamples = uint64_t{1} << 24;

struct Sample {
  uint64_t offset = 0;
  int64_t decodeTime = 0;  // before the edit list's shift
  uint32_t size = 0;
  uint32_t duration = 0;
  int32_t delay = 0;  // from then to its showing
  uint16_t entry = 0;
  bool isKey = true;
  bool startsChunk = false;
  // Filled in with its encryption.
  uint32_t group = 0;
  ByteRange auxiliary{};
};

// `room` is how many samples there may be.
std::vector<Sample> samplesInTable(const Track& track, uint64_t room);

struct FragmentPlace {
  uint64_t start;    // of the `moof` box
  uint64_t dataEnd;  // of the track fragment before, where this one's samples start unless it says
};

struct TrackFragment {
  uint64_t base;  // for its offsets
  std::vector<Sample> samples;
};

uint32_t trackIdOf(ByteView trackFragment);
// Moves the place and the time on.
TrackFragment readFragment(const Track& track, ByteView trackFragment, FragmentPlace& place,
                           int64_t& decodeTime, uint64_t room);

}  // namespace pxc::mp4
