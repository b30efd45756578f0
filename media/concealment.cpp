#include "media/concealment.h"

#include <algorithm>
#include <array>
#include <mutex>

namespace pxc::media {
namespace {

// Of the error resilience that the MPEG decoders share, and then of the JPEG decoder.
constexpr std::array<std::string_view, 3> kConcealmentLines = {"concealing %d DC", "overread %d\n",
                                                               "error y=%d x=%d"};

}  // namespace

void ConcealmentWatch::attach(AVCodecContext& decoder) {
  static std::once_flag once;
  std::call_once(once, av_log_set_callback, readLog);
  decoder.opaque = this;
}

// Nothing is printed: the log is quiet throughout the programs.
void ConcealmentWatch::readLog(void* context, int level, const char* format, va_list /*arguments*/) {
  if (level > AV_LOG_INFO || context == nullptr ||
      *static_cast<const AVClass**>(context) != avcodec_get_class())
    return;
  auto* watch = static_cast<ConcealmentWatch*>(static_cast<AVCodecContext*>(context)->opaque);
  const auto begins = [line = std::string_view(format)](std::string_view start) {
    return line.starts_with(start);
  };
  if (std::ranges::any_of(kConcealmentLines, begins) && watch != nullptr) watch->hasConcealed_ = true;
}

}  // namespace pxc::media
