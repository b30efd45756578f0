// A manifest's subtitle track, as WebVTT cues.
#pragma once

#include "media/manifest/segment_loader.h"

namespace pxc::media {

// It fetches nothing until it is read. Cues that end before `from` are dropped.
std::unique_ptr<SampleStream> openSubtitleStream(std::shared_ptr<SegmentLoader> loader, size_t lane,
                                                 std::optional<int64_t> from);

}  // namespace pxc::media
