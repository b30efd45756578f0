#include "media/mp4/cursor.h"

namespace pxc::mp4 {
namespace {

// Samples are read in the file's order unless that would let a track fall this far behind.
constexpr int64_t kMaxTrackSkew = 1000000;

bool hasSamples(const Batch& batch) {
  return std::ranges::any_of(batch.lists, [](const SampleList& list) { return !list.samples().empty(); });
}

}  // namespace

Cursor::Cursor(Movie& movie, const media::Source& source, std::vector<size_t> chosen)
    : movie_(movie), source_(source), chosen_(std::move(chosen)), seekPoints_{{0, 0}} {
  enter(movie.first());
  while (!hasSamples(batch_)) {
    std::optional<Batch> later = movie.after(batch_);
    if (!later) break;
    enter(std::move(*later));
  }
  for (const auto& [offset, time] : movie.indexOf(trackAt(0))) seekPoints_.emplace(offset, time);
  if (source.canSeek()) bestEffort([this] { findLaterFirstSamples(); });
  findStart();
  end_ = findEnd();
}

int64_t Cursor::microsecondsOf(uint32_t track, int64_t mediaTime) const {
  return frames::TimeBase{1, trackAt(track).timeScale}.microseconds(ticksOf(track, mediaTime));
}

void Cursor::note(const Batch& batch) {
  const std::vector<Sample>& samples = batch.lists[chosen_[0]].samples();
  if (!samples.empty()) seekPoints_[batch.start] = samples[0].decodeTime;
}

void Cursor::enter(Batch batch) {
  note(batch);
  batch_ = std::move(batch);
  nextSamples_.assign(chosen_.size(), 0);
  decodingLeads_.resize(chosen_.size());
  for (uint32_t track = 0; track < chosen_.size(); ++track) {
    for (const Sample& sample : listOf(track).samples())
      decodingLeads_[track] = std::max(decodingLeads_[track], -int64_t{sample.compositionOffset});
  }
}

// Fragments nearly always have a `tfdt` box. For those that do not, the first track's time stands in.
std::optional<Batch> Cursor::batchAt(const SeekPoint& seekPoint) {
  if (seekPoint.offset == 0) return movie_.first();
  std::vector<int64_t> times;
  for (const Track& track : movie_.tracks()) {
    const uint64_t time = av_rescale(seekPoint.decodeTime, track.timeScale, trackAt(0).timeScale);
    times.push_back(static_cast<int64_t>(std::min(time, kMaxTime)));
  }
  return movie_.fragmentFrom(seekPoint.offset, std::move(times));
}

// Where each fragment holds one track, the other tracks' first samples are in the next few fragments.
void Cursor::findLaterFirstSamples() {
  std::optional<Batch> batch;
  for (uint32_t track = 0, left = 2 * static_cast<uint32_t>(chosen_.size()); track < chosen_.size();) {
    if (!firstSamplesOf(track).samples().empty()) {
      ++track;
      continue;
    }
    batch = left-- > 0 ? movie_.after(batch ? *batch : batch_) : std::nullopt;
    if (!batch) return;
    for (uint32_t other = track; other < chosen_.size(); ++other) {
      if (firstSamplesOf(other).samples().empty())
        laterFirstSamples_.insert_or_assign(other, batch->lists[chosen_[other]]);
    }
  }
}

void Cursor::findStart() {
  std::optional<int64_t> earliest;
  for (uint32_t track = 0; track < chosen_.size(); ++track) {
    for (const Sample& sample : firstSamplesOf(track).samples()) {
      const int64_t time = microsecondsOf(track, sample.decodeTime + sample.compositionOffset);
      earliest = std::min(time, earliest.value_or(time));
    }
  }
  start_ = std::max<int64_t>(earliest.value_or(0), 0);
}

int64_t Cursor::endOf(const Batch& batch) const {
  int64_t end = start_;
  for (uint32_t track = 0; track < chosen_.size(); ++track) {
    if (trackAt(track).kind == TrackKind::Text) continue;
    for (const Sample& sample : batch.lists[chosen_[track]].samples()) {
      const int64_t shown = sample.decodeTime + sample.compositionOffset;
      if (ticksOf(track, shown) < shownUntil(track))
        end = std::max(end, microsecondsOf(track, shown + sample.duration));
    }
  }
  return end;
}

std::optional<int64_t> Cursor::findEnd() {
  if (!movie_.isFragmented()) return endOf(batch_);
  const int64_t declared = movie_.declaredDuration();
  // Reading each fragment would cost a request, so a URL's duration comes from its header or its index.
  const bool isLocal = source_.canSeek() && !source_.location().isNetwork;
  if (declared > 0 && (!isLocal || movie_.isIndexedWhole())) return start_ + declared;
  if (!isLocal) {
    const auto& [offset, time] = *seekPoints_.rbegin();
    if (offset <= batch_.start || offset + kMiB < source_.size()) return std::nullopt;
    return microsecondsOf(0, time);
  }
  int64_t end = endOf(batch_);
  // Damage is reported when the reading gets there.
  bestEffort([&] {
    for (std::optional<Batch> batch = movie_.after(batch_); batch; batch = movie_.after(*batch)) {
      note(*batch);
      end = std::max(end, endOf(*batch));
    }
  });
  return declared > 0 && !movie_.isJoined() ? start_ + declared : end;
}

std::optional<uint32_t> Cursor::earliestTrack() {
  std::optional<uint32_t> best;
  const auto sampleOf = [&](uint32_t track) { return listOf(track).samples()[nextSamples_[track]]; };
  for (uint32_t track = 0; track < chosen_.size(); ++track) {
    if (nextSamples_[track] == listOf(track).samples().size()) continue;
    if (!best) best = track;
    const int64_t lead =
        microsecondsOf(*best, sampleOf(*best).decodeTime) - microsecondsOf(track, sampleOf(track).decodeTime);
    const bool byTime = source_.canSeek() && std::abs(lead) > kMaxTrackSkew;
    if (byTime ? lead > 0 : sampleOf(track).offset < sampleOf(*best).offset) best = track;
  }
  return best;
}

std::optional<LocatedSample> Cursor::next() {
  while (true) {
    const std::optional<uint32_t> track = earliestTrack();
    if (!track) {
      std::optional<Batch> later = movie_.after(batch_);
      if (!later) return std::nullopt;
      enter(std::move(*later));
      continue;
    }
    const Sample& sample = listOf(*track).samples()[nextSamples_[*track]++];
    const int64_t mediaTime = sample.decodeTime + sample.compositionOffset;
    const bool isEarly = *track == 0 ? sample.decodeTime < firstDecodeTime_
                                     : microsecondsOf(*track, mediaTime + sample.duration) < othersFrom_;
    if (isEarly || sample.size == 0) continue;
    if (*track == 0) firstDecodeTime_ = INT64_MIN;
    const Track& own = trackAt(*track);
    return LocatedSample{
        .track = *track,
        .offset = sample.offset,
        .size = sample.size,
        .time = ticksOf(*track, mediaTime),
        .decodeTime = ticksOf(*track, sample.decodeTime - decodingLeads_[*track]),
        .duration = sample.duration,
        .isSync = sample.isSync,
        .hidden = mediaTime + own.shift < own.shownFrom || mediaTime + own.shift >= shownUntil(*track),
        .box = &listOf(*track).track(),
        .entry = &listOf(*track).track().entries[sample.entry],
        .protection = listOf(*track).protectionOf(sample)};
  }
}

std::optional<int64_t> Cursor::lastSyncFrom(const SeekPoint& seekPoint, int64_t microseconds) {
  std::optional<int64_t> found;
  for (std::optional<Batch> batch = batchAt(seekPoint); batch; batch = movie_.after(*batch)) {
    note(*batch);
    for (const Sample& sample : batch->lists[chosen_[0]].samples()) {
      if (microsecondsOf(0, sample.decodeTime) > microseconds) return found;
      if (sample.isSync && microsecondsOf(0, sample.decodeTime + sample.compositionOffset) <= microseconds)
        found = sample.decodeTime;
    }
  }
  return found;
}

void Cursor::seek(int64_t microseconds) {
  const auto lastWhere = [this](const auto& test) {
    const auto found = std::find_if(seekPoints_.rbegin(), std::prev(seekPoints_.rend()), test);
    return SeekPoint{found->first, found->second};
  };
  const auto before = [&](const SeekPoint& later) {
    return lastWhere([&](const auto& point) { return point.first < later.offset; });
  };
  SeekPoint from =
      lastWhere([&](const auto& point) { return microsecondsOf(0, point.second) <= microseconds; });
  std::optional<int64_t> key = lastSyncFrom(from, microseconds);
  while (!key && from.offset > 0) {
    from = before(from);
    key = lastSyncFrom(from, microseconds);
  }
  // Start one fragment earlier, since the other tracks' fragments may lie before the first track's.
  if (key) from = before(lastWhere([&](const auto& point) { return point.second <= *key; }));
  std::optional<Batch> batch = batchAt(from);
  if (!batch) failDamaged("its index points past its last fragment");
  enter(std::move(*batch));
  firstDecodeTime_ = key.value_or(INT64_MIN);
  othersFrom_ = microseconds;
}

}  // namespace pxc::mp4
