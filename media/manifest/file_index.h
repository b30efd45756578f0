// In DASH's on-demand profile, a representation is one file, whose own index divides it into segments.
#pragma once

#include "media/manifest/presentation.h"

namespace pxc::media {

// Reads an MP4's `sidx` box or WebM's Cues. With no range, it looks for the box near the file's start, and
// returns nothing if it is not there. Each segment starts as a copy of `common`, and none starts after
// `limit`.
std::optional<SegmentIndex> readFileIndex(ResourceReader& reader, const std::string& url,
                                          std::optional<Extent<uint64_t>> range, Segment common,
                                          int64_t limit);

}  // namespace pxc::media
