#include "apps/common/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

namespace pxc::app {
namespace {

constexpr std::chrono::milliseconds kProgressInterval{250};

const char* programName = "pixelcrypt";
bool progressShown = false;

void clearProgress() {
  if (progressShown) std::cerr << "\r\033[K";
  progressShown = false;
}

// 0 unless the text starts with a well-formed character that is not a control.
size_t printableLength(std::string_view text) {
  const auto byte = [&](size_t at) { return at < text.size() ? static_cast<unsigned char>(text[at]) : 0U; };
  const unsigned first = byte(0);
  if (first < 0x80) return first >= 0x20 && first != 0x7f ? 1 : 0;
  if (first < 0xc2 || first > 0xf4 || (first == 0xc2 && byte(1) < 0xa0)) return 0;
  const size_t length = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  for (size_t at = 1; at < length; ++at) {
    if ((byte(at) & 0xc0) != 0x80) return 0;
  }
  return length;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t length = printableLength(text);
    result += length > 0 ? std::string(text.substr(0, length))
                         : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

void say(std::string_view message) {
  clearProgress();
  std::cerr << fmt::format("{}: {}\n", programName, printable(message));
}

void warn(std::string_view message) { say(fmt::format("warning: {}", message)); }

void setProgramName(const char* name) { programName = name; }

std::string clockTime(int64_t microseconds) {
  const int64_t seconds = std::max<int64_t>(microseconds, 0) / 1000000;
  if (seconds < 3600) return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
  return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

Progress::Progress(std::string label, double total, const char* unit)
    : label_(std::move(label)),
      total_(total),
      unit_(unit),
      nextUpdate_(std::chrono::steady_clock::now() + kProgressInterval) {}

Progress::~Progress() { clearProgress(); }

void Progress::update(double done) {
  const auto now = std::chrono::steady_clock::now();
  if (now < nextUpdate_) return;
  nextUpdate_ = now + kProgressInterval;
  if (isatty(STDERR_FILENO) == 0) return;
  const std::string share = total_ > 0 ? fmt::format(" of {:.0f}", total_) : "";
  const std::string percent =
      total_ > 0 ? fmt::format(" ({:.0f}%)", std::min(100.0, 100 * done / total_)) : "";
  std::cerr << fmt::format("\r\033[K{} {:.0f}{} {}{}", label_, done, share, unit_, percent);
  progressShown = true;
}

}  // namespace pxc::app
