// A manifest's video or audio track, through its segments, qualities and periods.
#pragma once

#include "media/manifest/segment_loader.h"

namespace pxc::media {

struct NoSegments : Error {
  explicit NoSegments(const std::string& reason) : Error(PXC_ERROR_FORMAT, reason) {}
};

// It reads the lane's first segment. Audio that ends before `from` is dropped.
std::unique_ptr<SampleStream> openAdaptiveStream(std::shared_ptr<SegmentLoader> loader, size_t lane,
                                                 std::optional<int64_t> from);

// Gives a track the language, the title and the flags that the manifest has for it.
void applyLabel(const TrackLabel& label, CencTrack& track);
// An MPEG timestamp has 33 bits. Returns the offset that puts a media time nearest to `wanted`.
int64_t unwrappedOffset(int64_t offset, int64_t mediaTime, int64_t wanted);

}  // namespace pxc::media
