#include "media/manifest/dash_index.h"

#include "media/manifest/dash_values.h"
#include "media/manifest/file_index.h"
#include "media/text/lines.h"

namespace pxc::media::dash {
namespace {

// A manifest's duration may be rounded by this many microseconds.
constexpr int64_t kMaxRounding = 500000;
// A live period's last segments may be listed this long after it has ended.
constexpr int64_t kMaxLateness = 10000000;

// An element such as SegmentTemplate, which inherits from those of the adaptation set and the period.
class Inherited {
 public:
  explicit Inherited(xml::Node representation) {
    for (xml::Node level = representation; xml::nameOf(level) != "MPD"; level = level.parent()) {
      for (const char* name : {"SegmentTemplate", "SegmentList", "SegmentBase"}) {
        const xml::Node node = xml::child(level, name);
        if (!node.empty() && (nodes_.empty() || type() == name)) nodes_.push_back(node);
      }
    }
  }

  std::string_view type() const { return nodes_.empty() ? "" : xml::nameOf(nodes_[0]); }
  // These return the nearest element that has the attribute or the child, or an empty one.
  xml::Node with(const char* attribute) const {
    const auto found = std::ranges::find_if(
        nodes_, [&](xml::Node node) { return xml::attribute(node, attribute).has_value(); });
    return found != nodes_.end() ? *found : xml::Node();
  }
  xml::Node parentOf(const char* child) const {
    const auto found =
        std::ranges::find_if(nodes_, [&](xml::Node node) { return !xml::child(node, child).empty(); });
    return found != nodes_.end() ? *found : xml::Node();
  }
  xml::Node child(const char* name) const { return xml::child(parentOf(name), name); }
  std::optional<int64_t> integer(const char* name) const { return integerOf(with(name), name); }
  std::string_view text(const char* name) const { return xml::attribute(with(name), name).value_or(""); }

 private:
  std::vector<xml::Node> nodes_;
};

std::string baseUrlOf(xml::Node representation, std::string url) {
  const xml::Node period = representation.parent().parent();
  for (const xml::Node level : {period.parent(), period, representation.parent(), representation})
    url = resolveUrl(url, trimmed(xml::child(level, "BaseURL").text().get()));
  return url;
}

Resource resourceOf(const std::string& base, xml::Node node, const char* url, const char* range) {
  const auto [start, end] = rangeOf(node, range).value_or(Extent<uint64_t>{0, UINT64_MAX});
  return {resolveUrl(base, xml::attribute(node, url).value_or("")), start, end};
}

class IndexReader {
 public:
  IndexReader(const PeriodContext& period, xml::Node representation, ResourceReader& reader)
      : period_(period),
        reader_(reader),
        info_(representation),
        base_(baseUrlOf(representation, period.manifestUrl)),
        values_{manifestWord(xml::attribute(representation, "id").value_or("")),
                integerOf(representation, "bandwidth").value_or(0)},
        timeScale_(
            static_cast<uint32_t>(integerOf(info_.with("timescale"), "timescale", 1, INT32_MAX).value_or(1))),
        zero_(info_.integer("presentationTimeOffset").value_or(0)),
        index_(timeScale_, zero_, period.start) {
    common_.timeline = std::to_string(period.start);
    common_.offset = index_.microsecondsOf(0);
    if (const xml::Node node = info_.child("Initialization"); !node.empty())
      common_.initialisation = resourceOf(base_, node, "sourceURL", "range");
    if (const std::string_view pattern = info_.text("initialization"); !pattern.empty())
      common_.initialisation = Resource{resolveUrl(base_, expandTemplate(pattern, values_))};
    if (period.availabilityStartTime) elapsed_ = reader.now() - *period.availabilityStartTime - period.start;
  }

  SegmentIndex read(bool isText) {
    if (!info_.text("media").empty()) {
      readTemplate();
    } else if (!info_.parentOf("SegmentURL").empty()) {
      readList();
    } else {
      readFile(isText);
    }
    if (!elapsed_ && index_.count() > kMaxSegments)
      fail(PXC_ERROR_LIMIT, "it has more than {} segments", kMaxSegments);
    index_.holdBack = period_.suggestedPresentationDelay;
    index_.isGrowing = elapsed_ && mayGrow();
    return std::move(index_);
  }

 private:
  int64_t ticksAt(int64_t microseconds) const {
    const int64_t ticks = av_rescale(std::max<int64_t>(microseconds, 0), timeScale_, 1000000);
    return zero_ + (ticks < 0 ? INT64_MAX / 8 : std::min(ticks, INT64_MAX / 8));
  }
  static uint64_t countUntil(int64_t limit, int64_t time, int64_t duration) {
    return limit > time ? divideUp(limit - time, duration) : 0;
  }

  bool mayGrow() const {
    if (!period_.duration) return true;
    const int64_t reached = index_.count() > 0 ? index_.extent().to - period_.start : 0;
    return reached + kMaxRounding < *period_.duration &&
           *elapsed_ < *period_.duration + index_.maxDuration() + kMaxLateness;
  }

  // Counts the segments from this time on, when nothing but the period's end or the clock says how many there
  // are.
  uint64_t countOpenEnded(int64_t time, int64_t duration) const {
    if (!period_.duration && !elapsed_) fail(PXC_ERROR_FORMAT, "it does not say how long it lasts");
    const uint64_t inPeriod =
        period_.duration ? countUntil(ticksAt(*period_.duration), time, duration) : UINT64_MAX;
    return elapsed_ ? std::min<uint64_t>(inPeriod, std::max<int64_t>(ticksAt(*elapsed_) - time, 0) / duration)
                    : inPeriod;
  }

  // A recording of a live stream may count its duration from its first segment.
  int64_t timelineLimit(int64_t firstTime) const {
    if (!period_.duration) return INT64_MAX / 2;
    if (!period_.isLast) return ticksAt(*period_.duration - 1000);
    return ticksAt(*period_.duration + kMaxRounding) +
           (elapsed_ ? 0 : std::max<int64_t>(firstTime - zero_, 0));
  }

  void readTimeline(const std::vector<xml::Node>& entries, uint64_t maxCount) {
    if (entries.empty()) return;
    int64_t time = integerOf(entries[0], "t").value_or(0);
    const int64_t limit = timelineLimit(time);
    for (size_t i = 0; i < entries.size(); ++i) {
      time = integerOf(entries[i], "t").value_or(time);
      const int64_t duration = integerOf(entries[i], "d").value_or(0);
      if (duration == 0) failValue("d");
      const int64_t repeats = integerOf(entries[i], "r", INT32_MIN).value_or(0);
      const std::optional<int64_t> next =
          i + 1 < entries.size() ? integerOf(entries[i + 1], "t") : std::nullopt;
      uint64_t count = repeats >= 0 ? repeats + 1
                       : next       ? countUntil(*next, time, duration)
                                    : countOpenEnded(time, duration);
      count = std::min({count, countUntil(limit, time, duration), maxCount - index_.count()});
      index_.add(time, duration, count);
      time += duration * static_cast<int64_t>(count);
    }
  }

  void readTimes(std::optional<uint64_t> listed) {
    if (const xml::Node timeline = info_.child("SegmentTimeline"); !timeline.empty())
      return readTimeline(xml::children(timeline, "S"), listed.value_or(UINT64_MAX));
    const int64_t duration =
        info_.integer("duration").value_or(ticksAt(period_.duration.value_or(0)) - zero_);
    if (duration <= 0) fail(PXC_ERROR_FORMAT, "it does not say how long its segments last");
    if (info_.type() == "SegmentList") {
      // A live list slides, and its first number says by how much.
      const int64_t gone = elapsed_ ? std::max<int64_t>(info_.integer("startNumber").value_or(1) - 1, 0) : 0;
      if (gone > INT64_MAX / 8 / duration) failValue("startNumber");
      return index_.add(zero_ + gone * duration, duration, *listed);
    }
    const uint64_t count = std::min(countOpenEnded(zero_, duration), listed.value_or(UINT64_MAX));
    const uint64_t gone =
        elapsed_ && period_.timeShiftBufferDepth
            ? std::min<uint64_t>(count,
                                 (ticksAt(*elapsed_ - *period_.timeShiftBufferDepth) - zero_) / duration)
            : 0;
    index_.skip(gone);
    index_.add(zero_ + duration * static_cast<int64_t>(gone), duration, count - gone);
    if (period_.duration && *period_.duration > kMaxRounding)
      optionalFrom_ = ticksAt(*period_.duration - kMaxRounding);
  }

  void readTemplate() {
    const int64_t first = info_.integer("startNumber").value_or(1);
    const std::optional<int64_t> last = info_.integer("endNumber");
    readTimes(last ? std::optional<uint64_t>(std::max<int64_t>(*last - first + 1, 0)) : std::nullopt);
    index_.make = [document = period_.document, pattern = info_.text("media"), base = base_, values = values_,
                   common = common_, first, optionalFrom = optionalFrom_](uint64_t place, int64_t time) {
      Segment segment = common;
      segment.media.url = resolveUrl(
          base,
          expandTemplate(pattern, {values.id, values.bandwidth, first + static_cast<int64_t>(place), time}));
      segment.mayBeAbsent = time > optionalFrom;
      return segment;
    };
  }

  void readList() {
    std::vector<xml::Node> urls = xml::children(info_.parentOf("SegmentURL"), "SegmentURL");
    readTimes(urls.size());
    index_.weight += urls.size();
    index_.make = [document = period_.document, urls = std::move(urls), base = base_, common = common_](
                      uint64_t place, int64_t /*time*/) {
      Segment segment = common;
      segment.media = resourceOf(base, urls.at(place), "media", "mediaRange");
      return segment;
    };
  }

  void readFile(bool isText) {
    if (base_ == period_.manifestUrl) fail(PXC_ERROR_FORMAT, "a representation names no segments");
    const std::optional<Extent<uint64_t>> range = rangeOf(info_.with("indexRange"), "indexRange");
    std::optional<SegmentIndex> indexed;
    if (range || !isText)
      indexed = readFileIndex(reader_, base_, range, common_,
                              period_.isLast ? INT64_MAX : period_.start + period_.duration.value_or(0));
    if (indexed) {
      index_ = std::move(*indexed);
      return;
    }
    index_ = SegmentIndex(1000000, 0, period_.start);
    index_.add(0, period_.duration.value_or(isText ? kMaxTextTime : 0));
    if (common_.initialisation && common_.initialisation->url == base_) common_.initialisation.reset();
    common_.media.url = base_;
    index_.make = [common = common_](uint64_t /*place*/, int64_t /*time*/) { return common; };
  }

  const PeriodContext& period_;
  ResourceReader& reader_;
  Inherited info_;
  std::string base_;
  TemplateValues values_;
  uint32_t timeScale_;
  int64_t zero_;
  SegmentIndex index_;
  Segment common_{};
  std::optional<int64_t> elapsed_;  // in a live period, the microseconds since it began
  int64_t optionalFrom_ = INT64_MAX;
};

}  // namespace

SegmentIndex readIndex(const PeriodContext& period, xml::Node representation, bool isText,
                       ResourceReader& reader) {
  return IndexReader(period, representation, reader).read(isText);
}

}  // namespace pxc::media::dash
