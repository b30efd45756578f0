// A file of WebVTT or TTML subtitles, as one track.
#pragma once

#include "media/cenc/sample_stream.h"
#include "media/input_kind.h"

namespace pxc::media {

constexpr AVRational kCueTimeBase = {1, 1000};

// Reads all of the source at once.
std::unique_ptr<SampleStream> openCueStream(Source& source, InputKind kind);

}  // namespace pxc::media
