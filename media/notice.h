// Notices tell the user of something while a call is still at work, such as a server that keeps it waiting.
#pragma once

#include <functional>
#include <string_view>

namespace pxc::media {

// It is called on whichever thread is reading. If it is empty, notices are dropped.
using NoticeHandler = std::function<void(std::string_view message)>;

}  // namespace pxc::media
