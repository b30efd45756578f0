#include "media/manifest/segment_index.h"

#include "media/mp4/track.h"
#include "media/text/lines.h"

namespace pxc::media {

void SegmentIndex::add(int64_t time, int64_t duration, uint64_t count) {
  if (count == 0) return;
  constexpr auto kMaxTicks = static_cast<int64_t>(mp4::kMaxTime);
  if (duration <= 0) fail(PXC_ERROR_FORMAT, "a segment has no duration");
  if (time <= -kMaxTicks || time >= kMaxTicks ||
      count > static_cast<uint64_t>((kMaxTicks - time) / duration) || microsecondsOf(time) < -kMaxTextTime ||
      microsecondsOf(time + duration * static_cast<int64_t>(count)) > 4 * kMaxTextTime)
    fail(PXC_ERROR_FORMAT, "a segment's time is out of range");
  if (end_ > first_ && (time <= ticksOf(end_ - 1).from || time + duration <= ticksOf(end_ - 1).to))
    fail(PXC_ERROR_FORMAT, "its segments' times go back");
  runs_.push_back({end_, time, duration});
  ++weight;
  end_ += count;
  maxDuration_ = std::max(maxDuration_, microsecondsOf(time + duration) - microsecondsOf(time));
}

void SegmentIndex::delay(int64_t microseconds) {
  if (microseconds == 0) return;
  origin_ += microseconds;
  make = [microseconds, undelayed = std::move(make)](uint64_t place, int64_t time) {
    Segment segment = undelayed(place, time);
    segment.timeline += fmt::format("+{}", microseconds);
    if (segment.offset) *segment.offset += microseconds;
    return segment;
  };
}

int64_t SegmentIndex::microsecondsOf(int64_t ticks) const {
  return origin_ + frames::TimeBase{1, timeScale_}.microseconds(ticks - zero_);
}

Extent<int64_t> SegmentIndex::ticksOf(uint64_t place) const {
  const Run& run = *std::prev(std::ranges::upper_bound(runs_, place, {}, &Run::place));
  const int64_t time = run.time + run.duration * static_cast<int64_t>(place - run.place);
  return {time, time + run.duration};
}

Extent<int64_t> SegmentIndex::spanOf(uint64_t place) const {
  const auto [from, to] = ticksOf(place);
  return {microsecondsOf(from), microsecondsOf(to)};
}

std::optional<Segment> SegmentIndex::firstWhere(
    const std::function<bool(Extent<int64_t>)>& isLateEnough) const {
  uint64_t low = first_;
  for (uint64_t high = end_; low < high;) {
    const uint64_t middle = low + (high - low) / 2;
    if (isLateEnough(spanOf(middle))) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  if (low == end_) return std::nullopt;
  Segment segment = make(low, ticksOf(low).from);
  segment.start = spanOf(low).from;
  segment.end = spanOf(low).to;
  return segment;
}

std::optional<Segment> SegmentIndex::containing(int64_t time) const {
  return firstWhere([time](Extent<int64_t> span) { return span.to > time; });
}

std::optional<Segment> SegmentIndex::following(int64_t time) const {
  return firstWhere(
      [time](Extent<int64_t> span) { return span.from + (span.to - span.from + 1) / 2 > time; });
}

}  // namespace pxc::media
