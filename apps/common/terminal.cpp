#include "apps/common/terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <iostream>
#include <mutex>

namespace pxc::app {
namespace {

constexpr std::chrono::milliseconds kProgressInterval{250};

const char* programName = "pixelcrypt";
// A read-ahead thread may print while another thread shows progress.
std::mutex terminalMutex;
bool progressShown = false;
std::function<void(std::string)> messageSink;

void clearProgress() {
  if (progressShown) std::cerr << "\r\033[K";
  progressShown = false;
}

// Excludes control characters, line separators, bidirectional controls, and code points that UTF-8 may not
// encode.
bool isPrintable(char32_t character) {
  constexpr std::array<std::pair<char32_t, char32_t>, 8> kOthers = {{{0, 0x1f},
                                                                     {0x7f, 0x9f},
                                                                     {0x61c, 0x61c},
                                                                     {0x200e, 0x200f},
                                                                     {0x2028, 0x202e},
                                                                     {0x2066, 0x206f},
                                                                     {0xd800, 0xdfff},
                                                                     {0x110000, UINT32_MAX}}};
  return std::ranges::none_of(
      kOthers, [=](const auto& range) { return character >= range.first && character <= range.second; });
}

// Returns the length of the first character, or 0 unless it is printable and in its shortest form.
size_t printableLength(std::string_view text) {
  constexpr std::array<char32_t, 5> kMinOfLength = {0, 0, 0x80, 0x800, 0x10000};
  const auto byte = [&](size_t at) { return static_cast<uint8_t>(text[at]); };
  const size_t length = std::countl_one(byte(0));
  if (length == 0) return isPrintable(byte(0)) ? 1 : 0;
  if (length == 1 || length > std::min<size_t>(4, text.size())) return 0;
  char32_t character = byte(0) & (0x7fU >> length);
  for (size_t at = 1; at < length; ++at) {
    if ((byte(at) & 0xc0) != 0x80) return 0;
    character = character << 6 | (byte(at) & 0x3fU);
  }
  return character >= kMinOfLength.at(length) && isPrintable(character) ? length : 0;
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
  const std::lock_guard lock(terminalMutex);
  clearProgress();
  std::string line = fmt::format("{}: {}\n", programName, printable(message));
  if (messageSink) return messageSink(std::move(line));
  std::cerr << line;
}

void sendMessagesTo(std::function<void(std::string)> sink) {
  const std::lock_guard lock(terminalMutex);
  messageSink = std::move(sink);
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

Progress::~Progress() {
  const std::lock_guard lock(terminalMutex);
  clearProgress();
}

void Progress::update(double done) {
  const auto now = std::chrono::steady_clock::now();
  if (now < nextUpdate_) return;
  nextUpdate_ = now + kProgressInterval;
  if (isatty(STDERR_FILENO) == 0) return;
  const std::string share = total_ > 0 ? fmt::format(" of {:.0f}", total_) : "";
  const std::string percent =
      total_ > 0 ? fmt::format(" ({:.0f}%)", std::min(100.0, 100 * done / total_)) : "";
  const std::lock_guard lock(terminalMutex);
  std::cerr << fmt::format("\r\033[K{} {:.0f}{} {}{}", label_, done, share, unit_, percent);
  progressShown = true;
}

}  // namespace pxc::app
