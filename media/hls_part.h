// Checks one segment of an HLS playlist. The demuxer joins the segments' bytes, and ignores their errors.
#pragma once

#include "media/byte_stream.h"

namespace pxc::media {

// A segment that is not media reads as empty. A byte range has its size checked elsewhere, since it may hold
// the index of a whole file.
std::unique_ptr<ByteStream> checkedSegment(std::unique_ptr<ByteStream> stream, bool isByteRange,
                                           std::function<void(const std::string& cause)> onDamage);

}  // namespace pxc::media
