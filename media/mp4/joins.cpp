#include "media/mp4/joins.h"

extern "C" {
#include <libavutil/mathematics.h>
}

namespace pxc::mp4 {
namespace {

// Encoders' fragments overlap by fewer microseconds than this.
constexpr int64_t kMinRestart = 100000;
constexpr uint64_t kMaxLaterHeadersSize = 64 * kMiB;

int64_t rescaled(int64_t time, uint32_t from, uint32_t to) {
  const int64_t result = from == to ? time : av_rescale(time, to, from);
  if (result <= -int64_t{kMaxTime} || result >= int64_t{kMaxTime}) failDamaged("a time is out of range");
  return result;
}

}  // namespace

void Joins::addHeader(uint64_t offset, Bytes body, const std::string& name) {
  hasLaterHeader_ = true;
  if (headers_.contains(offset) || (!first_.empty() && std::ranges::equal(body, tracksAt(offset)[0].movie)))
    return;
  std::vector<Track> tracks = tracksIn(body);
  if (!std::ranges::equal(tracks, first_, {}, &Track::kind, &Track::kind)) {
    throw ForeignHeader(PXC_ERROR_FORMAT,
                        fmt::format("{} has a second header, with other tracks; give the files that were "
                                    "joined one by one instead",
                                    name));
  }
  headersSize_ += body.size();
  if (headersSize_ > kMaxLaterHeadersSize)
    fail(PXC_ERROR_LIMIT, "{} has more than {} MiB of later headers", name, kMaxLaterHeadersSize / kMiB);
  headers_.emplace(offset, Header{std::move(body), std::move(tracks)});
}

const std::vector<Track>& Joins::tracksAt(uint64_t offset) const {
  const auto later = headers_.upper_bound(offset);
  return later == headers_.begin() ? first_ : std::prev(later)->second.tracks;
}

int64_t Joins::delayAt(uint64_t offset) const {
  const auto later = restarts_.upper_bound(offset);
  return later == restarts_.begin() ? 0 : std::prev(later)->second;
}

int64_t Joins::startOf(uint64_t offset, const PlacedFragment& placed, int64_t endTime) const {
  if (!placed.fragment.baseMediaDecodeTime) return endTime;
  const Track& own = tracksAt(offset)[placed.track];
  const Track& first = first_[placed.track];
  return rescaled(*placed.fragment.baseMediaDecodeTime + own.shift, own.timeScale, first.timeScale) -
         first.shift + rescaled(delayAt(offset), 1000000, first.timeScale);
}

// All tracks are delayed alike, so that they stay in step.
void Joins::findRestart(uint64_t offset, std::span<const PlacedFragment> fragments,
                        std::span<const int64_t> endTimes) {
  int64_t overlap = 0;
  for (const PlacedFragment& placed : fragments) {
    const Track& first = first_[placed.track];
    if (placed.fragment.samples.empty() ||
        (first.kind != TrackKind::Picture && first.kind != TrackKind::Audio))
      continue;
    const int64_t end = endTimes[placed.track];
    overlap = std::max(overlap,
                       frames::TimeBase{1, first.timeScale}.microseconds(end - startOf(offset, placed, end)));
  }
  if (overlap >= kMinRestart) restarts_[offset] = delayAt(offset) + overlap;
}

void Joins::retime(uint64_t offset, PlacedFragment& placed, int64_t& endTime) const {
  const uint32_t from = tracksAt(offset)[placed.track].timeScale;
  const uint32_t to = first_[placed.track].timeScale;
  const int64_t start = endTime = startOf(offset, placed, endTime);
  for (Sample& sample : placed.fragment.samples) {
    const int64_t shown = start + rescaled(sample.decodeTime + sample.compositionOffset, from, to);
    const int64_t end = start + rescaled(sample.decodeTime + sample.duration, from, to);
    sample.decodeTime = std::exchange(endTime, end);
    sample.duration = static_cast<uint32_t>(end - sample.decodeTime);
    sample.compositionOffset = static_cast<int32_t>(shown - sample.decodeTime);
  }
  if (std::max(std::abs(start), endTime) >= int64_t{kMaxTime}) failDamaged("a time is out of range");
}

}  // namespace pxc::mp4
