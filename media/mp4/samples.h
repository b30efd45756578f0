// Where a track's samples lie and when they come, from its sample table or from a fragment.
#pragma once

#include "media/mp4/track.h"

namespace pxc::mp4 {

// The limit for the `moov` box, or for one fragment. It allows three days of audio and video.
constexpr uint64_t kMaxSamples = uint64_t{1} << 24;

struct Sample {
  uint64_t offset = 0;
  int64_t decodeTime = 0;  // before the edit list's shift
  uint32_t size = 0;
  uint32_t duration = 0;
  int32_t compositionOffset = 0;  // composition time minus decoding time
  uint16_t entry = 0;
  bool isSync = true;
  bool startsChunk = false;
  // SampleList fills these in from the encryption boxes.
  uint32_t group = 0;
  ByteRange auxiliary{};
};

// `room` is how many samples there may be.
std::vector<Sample> samplesInTable(const Track& track, uint64_t room);

struct FragmentOffsets {
  uint64_t start;    // where the `moof` box starts
  uint64_t dataEnd;  // where the previous `traf` box's data ends, which is the default base
};

struct TrackFragment {
  uint64_t base;                  // the base data offset
  std::vector<Sample> samples{};  // their times count from 0
  std::optional<int64_t> baseMediaDecodeTime{};
};

uint32_t trackIdOf(ByteView trackFragment);
// Advances `offsets` past the track fragment.
TrackFragment readFragment(const Track& track, ByteView trackFragment, FragmentOffsets& offsets,
                           uint64_t room);

}  // namespace pxc::mp4
