// The fields of `tkhd` and `mvhd` that editing a finished file needs. Each function takes the body of their
// parent.
#pragma once

#include "media/mp4/boxes.h"

namespace pxc::mp4 {

uint32_t idOfTrack(ByteView trak);
// These are in the movie's ticks.
uint64_t durationOfTrack(ByteView trak);
Bytes withTrackDuration(ByteView trak, uint64_t duration);
Bytes withMovieDuration(ByteView moov, uint64_t duration);

}  // namespace pxc::mp4
