// The subtitles of streams, in the forms that FFmpeg 5.1 cannot read. Each becomes WebVTT cues.
#pragma once

#include "media/ffmpeg.h"

namespace pxc::media {

// Times are in microseconds.
struct TextCue {
  int64_t start;
  int64_t end;
  std::string text;
  std::string settings{};

  Packet packet(AVRational timeBase) const;
};

// These throw PXC_ERROR_FORMAT. An HLS segment's X-TIMESTAMP-MAP is applied.
std::vector<TextCue> cuesInWebVtt(ByteView file);
// Only the text and the times of paragraphs are kept.
std::vector<TextCue> cuesInTtml(ByteView file);
// Takes a sample of ISO/IEC 14496-30, in the format `wvtt` or `stpp`.
std::vector<TextCue> cuesInSample(std::string_view format, ByteView sample, int64_t start, int64_t end);

}  // namespace pxc::media
