// Small helpers for the text formats: manifests and subtitles.
#pragma once

#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

namespace pxc::media {

inline std::string_view withoutByteOrderMark(std::string_view text) {
  return text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text;
}

inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  const size_t start = text.find_first_not_of(kSpaces);
  return start == std::string_view::npos ? ""
                                         : text.substr(start, text.find_last_not_of(kSpaces) + 1 - start);
}

// Takes what comes before the separator off the front, and the separator too.
inline std::string_view takeUntil(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

// A line ends in LF, CR or both.
inline std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  return trimmed(line);
}

// Returns nothing unless all of the text is the number.
template <typename T>
std::optional<T> numberIn(std::string_view text) {
  text = trimmed(text);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

// Times in text are limited to about 300 years, so that a few can be added.
constexpr int64_t kMaxTextTime = 10'000'000'000'000'000;

// Takes a count of units that are each so many microseconds. Returns nothing unless it is from 0 to the
// limit.
inline std::optional<int64_t> microsecondsIn(std::string_view count, double unit = 1e6) {
  const double time = numberIn<double>(count).value_or(-1) * unit;
  return time >= 0 && time < static_cast<double>(kMaxTextTime) ? std::optional(std::llround(time))
                                                               : std::nullopt;
}

}  // namespace pxc::media
