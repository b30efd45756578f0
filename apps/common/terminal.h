// Text for a terminal, and messages and progress on standard error.
#pragma once

#include <fmt/format.h>

#include <chrono>
#include <functional>
#include <string>

#include "base/owned.h"

namespace pxc::app {

// Writes control characters and broken UTF-8 as \xNN, so that names from files stay text.
std::string printable(std::string_view text);
// On standard output, for a line with such a name in it.
template <typename... Args>
void printLine(fmt::format_string<Args...> format, Args&&... args) {
  fmt::print("{}\n", printable(fmt::format(format, std::forward<Args>(args)...)));
}
// One line, behind the program's name. Any thread may call it.
void say(std::string_view message);
void warn(std::string_view message);
// In place of standard error, from now on. The sink gets whole lines.
void sendMessagesTo(std::function<void(std::string)> sink);
void setProgramName(const char* name);

// m:ss, or h:mm:ss.
std::string clockTime(int64_t microseconds);

// One line that rewrites itself, on a terminal, once the work has taken a while.
class Progress : public NonCopyable {
 public:
  // A total of 0 is unknown.
  Progress(std::string label, double total, const char* unit);
  ~Progress() override;
  void update(double done);

 private:
  std::string label_;
  double total_;
  const char* unit_;
  std::chrono::steady_clock::time_point nextUpdate_;
};

}  // namespace pxc::app
