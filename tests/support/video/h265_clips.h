// The streams that the H.265 suites share.
#pragma once

#include "tests/support/video/clips.h"

namespace pxc::test {

// A block in a picture's top row that is the mean of the same block in RefPicList0[refIdx] and in
// RefPicList1[refIdx], or a copy of the first in a P picture.
struct Probe {
  uint32_t x;
  uint32_t refIdx;
  bool isBiPredicted;
};

struct SyntheticH265 {
  reference::CodedClip clip;
  std::vector<std::vector<Probe>> probes;  // for each sample
};

// A valid random stream with what x265 never writes: tiles, dependent slice segments, long-term references,
// predicted reference picture sets, BLA pictures, ends of sequence and pictures that are not output. Each
// block is noise, or comes from a random reference. A sample's time is its index in decoding order.
SyntheticH265 syntheticH265(uint32_t seed, uint32_t pictures = 40);

// Returns x265's streams, which cover each of its features, and then that many synthetic ones.
std::vector<NamedClip> h265Clips(uint32_t syntheticCount);
// Returns a stream with an open GOP every 8 pictures, whose CRA pictures have RASL pictures.
reference::CodedClip openGopH265Clip();
// Returns a stream that changes its size and its bit depth, in band.
reference::CodedClip changingH265Clip();
// Returns a stream of 8 bits, then 10 and then 8, with all its parameter sets in its configuration.
reference::CodedClip twoDepthH265Clip();

}  // namespace pxc::test
