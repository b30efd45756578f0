#include "media/concealment.h"

#include <algorithm>
#include <array>
#include <mutex>

namespace pxc::media {
namespace {

// These lines come from the MPEG decoders' shared error resilience, the JPEG decoder and the GIF decoder.
constexpr std::array<std::string_view, 4> kConcealmentLines = {"concealing %d DC", "overread %d\n",
                                                               "error y=%d x=%d", "LZW decode failed"};
// These lines come from the ASF and MXF demuxers. The NUT demuxer has many, all logged as errors.
constexpr std::array<std::string_view, 2> kSkippedDataLines = {"freeing incomplete packet",
                                                               "edit unit sync lost"};

thread_local const AVFormatContext* watchedDemuxer = nullptr;
thread_local bool hasSkippedData = false;

// Nothing is printed: the log is quiet throughout the programs.
void readLog(void* context, int level, const char* format, va_list /*arguments*/) {
  if (level > AV_LOG_INFO || context == nullptr) return;
  const auto begins = [line = std::string_view(format)](std::string_view start) {
    return line.starts_with(start);
  };
  if (context == watchedDemuxer) {
    hasSkippedData = hasSkippedData || std::ranges::any_of(kSkippedDataLines, begins) ||
                     (level <= AV_LOG_ERROR && std::string_view(watchedDemuxer->iformat->name) == "nut");
  } else if (*static_cast<const AVClass**>(context) == avcodec_get_class()) {
    auto* detector = static_cast<ConcealmentDetector*>(static_cast<AVCodecContext*>(context)->opaque);
    if (std::ranges::any_of(kConcealmentLines, begins) && detector != nullptr) detector->note();
  }
}

void startReadingLog() {
  static std::once_flag once;
  std::call_once(once, av_log_set_callback, readLog);
}

}  // namespace

void ConcealmentDetector::attach(AVCodecContext& decoder) {
  startReadingLog();
  decoder.opaque = this;
}

bool logsSkippedData(const AVFormatContext& demuxer, const std::function<void()>& action) {
  startReadingLog();
  watchedDemuxer = &demuxer;
  action();
  watchedDemuxer = nullptr;
  return std::exchange(hasSkippedData, false);
}

}  // namespace pxc::media
