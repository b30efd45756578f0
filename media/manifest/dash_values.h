// The types of a DASH manifest's attributes. Each function returns nothing for an absent attribute, and
// throws for a malformed one.
#pragma once

#include "media/damage.h"
#include "media/text/xml.h"

namespace pxc::media::dash {

[[noreturn]] void failValue(std::string_view name);
// The limit keeps sums of a few from overflowing.
std::optional<int64_t> integerOf(xml::Node node, const char* name, int64_t min = 0,
                                 int64_t max = (int64_t{1} << 60) - 1);
// These two return microseconds, the second since 1970.
std::optional<int64_t> durationOf(xml::Node node, const char* name);
std::optional<int64_t> dateOf(xml::Node node, const char* name);
// The result's end is past the last byte.
std::optional<Extent<uint64_t>> rangeOf(xml::Node node, const char* name);

struct TemplateValues {
  std::string id;
  int64_t bandwidth;
  int64_t number = 0;
  int64_t time = 0;
};

std::string expandTemplate(std::string_view pattern, const TemplateValues& values);

}  // namespace pxc::media::dash
