#include "media/manifest/dash_values.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "media/text/lines.h"

extern "C" {
#include <libavutil/parseutils.h>
}

namespace pxc::media::dash {
namespace {

constexpr size_t kMaxExpansion = 64 * kKiB;
constexpr int kMaxNumberWidth = 32;

// Takes a part of an ISO 8601 duration, such as 1H30M. Its letters must come in this order.
std::optional<int64_t> sumOfUnits(std::string_view text, std::string_view letters,
                                  std::array<double, 3> seconds) {
  int64_t sum = 0;
  for (size_t i = 0; i < letters.size(); ++i) {
    if (text.find(letters[i]) == std::string_view::npos) continue;
    const std::optional<int64_t> part = microsecondsIn(takeUntil(text, letters[i]), seconds.at(i) * 1e6);
    if (!part) return std::nullopt;
    sum += *part;
  }
  return text.empty() ? std::optional(sum) : std::nullopt;
}

std::string expandIdentifier(std::string_view format, const TemplateValues& values) {
  const std::string_view name = takeUntil(format, '%');
  if (name.empty()) return "$";
  if (name == "RepresentationID") return values.id;
  const int width = format.size() < 2 ? 1 : numberIn<int>(format.substr(0, format.size() - 1)).value_or(-1);
  const bool isDecimal =
      format.empty() || format.ends_with('d') || format.ends_with('u') || format.ends_with('i');
  if ((name != "Number" && name != "Time" && name != "Bandwidth") || !isDecimal || width < 0 ||
      width > kMaxNumberWidth)
    fail(PXC_ERROR_FORMAT, "a segment template has an identifier that is unknown or malformed");
  return fmt::format("{:0{}}",
                     name == "Number" ? values.number
                     : name == "Time" ? values.time
                                      : values.bandwidth,
                     width);
}

}  // namespace

void failValue(std::string_view name) {
  fail(PXC_ERROR_FORMAT, "its attribute {} is malformed or out of range", name);
}

std::optional<int64_t> integerOf(xml::Node node, const char* name, int64_t min, int64_t max) {
  const std::optional<std::string_view> text = xml::attribute(node, name);
  if (!text) return std::nullopt;
  const std::optional<int64_t> value = numberIn<int64_t>(*text);
  if (!value || *value < min || *value > max) failValue(name);
  return value;
}

std::optional<int64_t> durationOf(xml::Node node, const char* name) {
  constexpr double kDay = 86400;
  std::optional<std::string_view> text = xml::attribute(node, name);
  if (!text) return std::nullopt;
  if (!text->starts_with('P')) failValue(name);
  text->remove_prefix(1);
  const std::optional<int64_t> days = sumOfUnits(takeUntil(*text, 'T'), "YMD", {365 * kDay, 30 * kDay, kDay});
  const std::optional<int64_t> rest = sumOfUnits(*text, "HMS", {3600, 60, 1});
  if (!days || !rest || *days + *rest >= kMaxTextTime) failValue(name);
  return *days + *rest;
}

std::optional<int64_t> dateOf(xml::Node node, const char* name) {
  const std::optional<std::string_view> text = xml::attribute(node, name);
  if (!text) return std::nullopt;
  // A date with no zone is in UTC, whereas FFmpeg would take it for local time.
  const bool hasZone = text->find_first_of("Z+-", text->find('T')) != std::string_view::npos;
  int64_t time = 0;
  if (av_parse_time(&time, (std::string(*text) + (hasZone ? "" : "Z")).c_str(), 0) < 0 ||
      std::abs(time) >= kMaxTextTime)
    failValue(name);
  return time;
}

std::optional<Extent<uint64_t>> rangeOf(xml::Node node, const char* name) {
  std::optional<std::string_view> text = xml::attribute(node, name);
  if (!text) return std::nullopt;
  const int64_t first = numberIn<int64_t>(takeUntil(*text, '-')).value_or(-1);
  const int64_t last = text->empty() ? INT64_MAX : numberIn<int64_t>(*text).value_or(-1);
  if (first < 0 || last < first) failValue(name);
  return Extent<uint64_t>{static_cast<uint64_t>(first),
                          text->empty() ? UINT64_MAX : static_cast<uint64_t>(last) + 1};
}

std::string expandTemplate(std::string_view pattern, const TemplateValues& values) {
  if (std::ranges::count(pattern, '$') % 2 != 0) fail(PXC_ERROR_FORMAT, "a segment template has a lone $");
  std::string text;
  while (!pattern.empty() && text.size() <= kMaxExpansion) {
    text += takeUntil(pattern, '$');
    if (!pattern.empty()) text += expandIdentifier(takeUntil(pattern, '$'), values);
  }
  return text;
}

}  // namespace pxc::media::dash
