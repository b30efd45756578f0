// Reads through libavformat: WebM, which may be encrypted, and the clear segments of HLS.
#pragma once

#include "media/cenc/sample_stream.h"

namespace pxc::media {

std::unique_ptr<SampleStream> openDemuxedStream(std::unique_ptr<Source> source, const char* demuxer,
                                                const StreamOptions& options);

}  // namespace pxc::media
