// Checks one segment of an HLS playlist. The demuxer joins the segments' bytes, and passes over their faults.
#pragma once

#include "media/byte_stream.h"

namespace pxc::media {

// It gives nothing of a segment that is not media. A byte range has its size checked elsewhere, and may hold
// the index of a whole file.
std::unique_ptr<ByteStream> checkedSegment(std::unique_ptr<ByteStream> stream, bool isByteRange,
                                           std::function<void(const std::string& cause)> onDamage);

}  // namespace pxc::media
