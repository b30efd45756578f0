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
// Prints a line on standard output, escaped by printable().
template <typename... Args>
void printLine(fmt::format_string<Args...> format, Args&&... args) {
  fmt::print("{}\n", printable(fmt::format(format, std::forward<Args>(args)...)));
}
// Prints one line on standard error, after the program's name. Any thread may call it.
void say(std::string_view message);
void warn(std::string_view message);
// Sends all later messages to the sink instead of standard error. The sink gets whole lines.
void sendMessagesTo(std::function<void(std::string)> sink);
void setProgramName(const char* name);

// Formats a time as m:ss or h:mm:ss.
std::string clockTime(int64_t microseconds);

// A progress line that rewrites itself. It appears only on a terminal, once the work has taken a while.
class Progress : public NonCopyable {
 public:
  // A total of 0 means that the total is unknown.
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
