// Notices tell the user of something while a call is still at work, such as a server that keeps it waiting.
#pragma once

#include <string_view>

namespace pxc::media {

// The handler is called on whichever thread is reading. Without one, notices are dropped.
void setNoticeHandler(void (*handler)(std::string_view message));
void notify(std::string_view message);

}  // namespace pxc::media
