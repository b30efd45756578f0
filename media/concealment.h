// Notices when a decoder conceals an error. With frame threads, libavcodec before 6.1 loses the flag that
// says so on most pictures, and its JPEG decoder never sets it; both say it in their log.
#pragma once

#include <atomic>

#include "media/ffmpeg.h"

namespace pxc::media {

class ConcealmentWatch : public NonCopyable {
 public:
  // This must outlive the decoder, whose `opaque` it takes.
  void attach(AVCodecContext& decoder);
  // True if there has been any since the last call.
  bool take() { return hasConcealed_.exchange(false); }
  void note() { hasConcealed_ = true; }

 private:
  std::atomic<bool> hasConcealed_ = false;
};

// Runs the action, and gives true if the demuxer has meanwhile logged, on this thread, that it passed over
// data.
bool logsSkippedData(const AVFormatContext& demuxer, const std::function<void()>& action);

inline bool isCorrupt(const AVFrame& frame) {
  return frame.decode_error_flags != 0 || (frame.flags & AV_FRAME_FLAG_CORRUPT) != 0;
}

}  // namespace pxc::media
