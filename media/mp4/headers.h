// The parts of `tkhd`, `mvhd` and `stsd` that editing a finished file needs. Each function takes the body of
// a `trak` or `moov` box.
#pragma once

#include "media/mp4/boxes.h"

namespace pxc::mp4 {

uint32_t idOfTrack(ByteView trak);
// These are in the movie's ticks.
uint64_t durationOfTrack(ByteView trak);
Bytes withTrackDuration(ByteView trak, uint64_t duration);
Bytes withMovieDuration(ByteView moov, uint64_t duration);

Box firstSampleEntry(ByteView trak);
// Makes `entry` the track's only one.
Bytes withSampleEntry(ByteView trak, const Box& entry);

}  // namespace pxc::mp4
