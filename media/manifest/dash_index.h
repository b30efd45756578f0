// Lists a DASH representation's segments, from a template, a list, or the index in its file.
#pragma once

#include "media/manifest/presentation.h"
#include "media/text/xml.h"

namespace pxc::media::dash {

// Times are in microseconds.
struct PeriodContext {
  std::shared_ptr<const pugi::xml_document> document;
  std::string manifestUrl;
  int64_t start;
  std::optional<int64_t> duration{};
  bool isLast = false;
  // Only a live presentation has these.
  std::optional<int64_t> availabilityStartTime{};
  std::optional<int64_t> timeShiftBufferDepth{};
  int64_t suggestedPresentationDelay = 0;
};

SegmentIndex readIndex(const PeriodContext& period, xml::Node representation, bool isText,
                       ResourceReader& reader);

}  // namespace pxc::media::dash
