// Detects when a decoder conceals an error. With frame threads, libavcodec before 6.1 loses the error flag on
// most pictures, and its JPEG decoder never sets it. Both do log the error.
#pragma once

#include <atomic>

#include "media/ffmpeg.h"

namespace pxc::media {

class ConcealmentDetector : public NonCopyable {
 public:
  // The detector must outlive the decoder, whose `opaque` field it takes over.
  void attach(AVCodecContext& decoder);
  // Returns whether the decoder has concealed anything since the last call.
  bool take() { return hasConcealed_.exchange(false); }
  void note() { hasConcealed_ = true; }

 private:
  std::atomic<bool> hasConcealed_ = false;
};

// Runs the action, and returns whether the demuxer logged on this thread meanwhile that it skipped data.
bool logsSkippedData(const AVFormatContext& demuxer, const std::function<void()>& action);

inline bool isCorrupt(const AVFrame& frame) {
  return frame.decode_error_flags != 0 || (frame.flags & AV_FRAME_FLAG_CORRUPT) != 0;
}

}  // namespace pxc::media
