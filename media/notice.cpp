#include "media/notice.h"

#include <atomic>

namespace pxc::media {
namespace {

std::atomic<void (*)(std::string_view)> noticeHandler = nullptr;

}  // namespace

void setNoticeHandler(void (*handler)(std::string_view)) { noticeHandler = handler; }

void notify(std::string_view message) {
  if (const auto handler = noticeHandler.load()) handler(message);
}

}  // namespace pxc::media
