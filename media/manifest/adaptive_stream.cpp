#include "media/manifest/adaptive_stream.h"

#include "media/input_kind.h"

namespace pxc::media {
namespace {

// In microseconds: how far a segment's media may be from where the manifest puts it, before the manifest
// alone is believed. The rounded durations of a playlist add up, so it is allowed more.
constexpr int64_t kMaxDeclaredError = 10000000;
constexpr int64_t kMaxPlaylistError = 600000000;
// With no edit list, reordered pictures are shown up to this much later than the manifest says.
constexpr int64_t kMaxReorderDelay = 250000;
constexpr int kMaxStepsBack = 8;

// An initialisation segment and the segments that follow it, as one file that cannot seek.
class RunBytes : public ByteStream {
 public:
  RunBytes(Bytes first, std::function<Bytes()> more) : bytes_(std::move(first)), more_(std::move(more)) {}

  size_t read(MutableBytes to) override {
    if (offset_ == bytes_.size() && !bytes_.empty()) {
      bytes_ = more_();
      offset_ = 0;
    }
    const size_t count = std::min(to.size(), bytes_.size() - offset_);
    std::copy_n(bytes_.begin() + static_cast<ptrdiff_t>(offset_), count, to.begin());
    offset_ += count;
    return count;
  }

 private:
  Bytes bytes_;
  std::function<Bytes()> more_;
  size_t offset_ = 0;
};

// A run is the segments that one demuxer can read: those of one representation and one timeline.
class AdaptiveStream : public SampleStream {
 public:
  AdaptiveStream(std::shared_ptr<SegmentLoader> loader, size_t lane, std::optional<int64_t> from)
      : loader_(std::move(loader)), lane_(lane), audioFrom_(from.value_or(INT64_MIN)) {
    while (!run_) {
      if (!takeSegment())
        fail(PXC_ERROR_FORMAT, "a track of {} has no segment that can be read", loader_->outline().name);
      startRun();
    }
    header_.container = run_->header().container;
    header_.leftOut = run_->header().leftOut;
    header_.start = std::max({run_->header().start.value_or(0) + offset_, step_.period.from, audioFrom_});
    if (lane != 0) return;
    loader_->describe(header_);
    if (!loader_->outline().video.isLive) header_.end = loader_->outline().video.end;
  }

  std::optional<TrackPacket> next() override {
    loader_->fetchAhead(lane_);
    if (ahead_.empty()) return read();
    TrackPacket packet = std::move(ahead_.front());
    ahead_.pop_front();
    return packet;
  }

  bool canSeek() const override { return true; }

  // A segment need not start with a key frame, or exactly when the manifest says.
  void seek(int64_t microseconds) override {
    audioFrom_ = microseconds;
    int64_t time = microseconds;
    for (int left = kMaxStepsBack; left > 0; --left) {
      run_.reset();
      pending_.reset();
      ahead_.clear();
      failure_ = nullptr;
      loader_->seek(lane_, time, true);
      awaitsKeyFrame_ = std::ranges::any_of(header_.tracks, &CencTrack::isPicture);
      if (!awaitsKeyFrame_ || !takeSegment()) return;
      time = std::min(time, pending_->step.segment.start) - 1;
      if (time < loader_->availability().start || left == 1 || findsKeyFrameBy(microseconds)) return;
    }
  }

  void interrupt() override { loader_->interrupt(); }

  std::optional<LiveWindow> liveWindow() const override {
    const Availability now = loader_->availability();
    if (!now.isLive) return std::nullopt;
    return LiveWindow{now.start, std::max(now.start, now.end - now.liveDelay),
                      2 * now.maxSegmentDuration + 1000000};
  }

 private:
  bool takeSegment() {
    if (!pending_) pending_ = loader_->take(lane_);
    return pending_.has_value();
  }

  // The demuxer would lose an exception's kind, so the run ends and the exception waits.
  Bytes continueRun() {
    try {
      if (!takeSegment()) return {};
    } catch (...) {
      failure_ = std::current_exception();
      return {};
    }
    const PlannedStep& next = pending_->step;
    if (pending_->bytes.empty() || pending_->loss || next.representation != step_.representation ||
        next.segment.timeline != step_.segment.timeline || *pending_->initialisation != *initialisation_)
      return {};
    step_.period = next.period;
    return std::move(std::exchange(pending_, std::nullopt)->bytes);
  }

  // It starts no run for a gap.
  void startRun() {
    LoadedSegment first = std::exchange(pending_, std::nullopt).value();
    step_ = first.step;
    initialisation_ = first.initialisation;
    if (first.bytes.empty()) return;
    const InputKind kind = inputKindOf(first.bytes);
    const bool isWholeFile = initialisation_->empty() && (kind == InputKind::Mp4 || kind == InputKind::WebM);
    first.bytes.insert(first.bytes.begin(), initialisation_->begin(), initialisation_->end());
    auto source = std::make_unique<Source>(
        isWholeFile ? streamOf(std::move(first.bytes))
                    : std::make_unique<RunBytes>(std::move(first.bytes), [this] { return continueRun(); }),
        "the stream from " + first.name);
    run_ = openSampleStream(std::move(source), {loader_->onDamage(), true});
    const int64_t runStart = run_->header().start.value_or(0);
    const int64_t stamp = first.audioTimestamp.value_or(0);
    offset_ = stamp + offsetFor(runStart + stamp);
    reorderDelay_ = std::clamp<int64_t>(runStart + offset_ - step_.segment.start, 0, kMaxReorderDelay);
    matchTracks();
  }

  // The first lane to reach a timeline that the manifest does not place, places it for all.
  int64_t offsetFor(int64_t mediaTime) {
    const Segment& segment = step_.segment;
    const int64_t own = segment.start - mediaTime;
    if (segment.offset &&
        std::abs(*segment.offset - own) <= kMaxDeclaredError + (segment.end - segment.start))
      return *segment.offset;
    const int64_t shared = unwrappedOffset(loader_->anchors.try_emplace(segment.timeline, own).first->second,
                                           mediaTime, segment.start);
    return std::abs(shared - own) <= kMaxPlaylistError ? shared : own;
  }

  // The first run decides the tracks. A later one's are matched to them by kind, in order.
  void matchTracks() {
    const bool isFirst = header_.tracks.empty();
    indexes_.clear();
    std::set<uint32_t> taken;
    for (const CencTrack& own : run_->header().tracks) {
      if (isFirst) addTrack(own);
      std::optional<uint32_t>& index = indexes_.emplace_back();
      for (uint32_t each = 0; each < header_.tracks.size() && !index; ++each) {
        if (header_.tracks[each].type() == own.type() && taken.insert(each).second) index = each;
      }
    }
  }

  void addTrack(const CencTrack& own) {
    CencTrack& track = header_.tracks.emplace_back(own.clone());
    // A later period may need a finer time base.
    if (track.timeBase.den / track.timeBase.num < 1000) track.timeBase = av_div_q(track.timeBase, {1000, 1});
    const TrackLabel& label = loader_->tracks()[lane_].label;
    if (label.kind == AVMEDIA_TYPE_AUDIO) applyLabel(label, track);
  }

  // Returns false if the packet is not needed.
  bool place(TrackPacket& found) {
    if (!indexes_[found.track]) return false;
    const AVRational from = run_->header().tracks[found.track].timeBase;
    found.track = *indexes_[found.track];
    const CencTrack& track = header_.tracks[found.track];
    AVPacket& packet = *found.packet;
    av_packet_rescale_ts(&packet, from, track.timeBase);
    for (int64_t* time : {&packet.pts, &packet.dts})
      *time = av_sat_add64(*time, toTicks(offset_, track.timeBase));
    const auto timeOf = [&](int64_t ticks) {
      return timeBaseOf(track.timeBase).microseconds(av_sat_add64(ticks, packet.duration / 2));
    };
    if (track.isPicture()) awaitsKeyFrame_ = awaitsKeyFrame_ && !isKeyFrame(packet);
    if (track.isPicture() ? awaitsKeyFrame_ : timeOf(packet.pts) < audioFrom_) return false;
    // A picture after the period's end may be needed by one before it.
    if (timeOf(packet.dts) - reorderDelay_ >= step_.period.to) return false;
    if (timeOf(packet.pts) < step_.period.from || timeOf(packet.pts) - reorderDelay_ >= step_.period.to)
      packet.flags |= AV_PKT_FLAG_DISCARD;
    return true;
  }

  std::optional<TrackPacket> read() {
    while (true) {
      while (std::optional<TrackPacket> packet = run_ ? run_->next() : std::nullopt) {
        if (place(*packet)) return packet;
      }
      run_.reset();
      if (failure_) std::rethrow_exception(failure_);
      if (!takeSegment()) return std::nullopt;
      startRun();
      if (run_) continue;
      TrackPacket tick{0, makePacket()};
      tick.packet->pts = tick.packet->dts = toTicks(step_.segment.end, header_.tracks[0].timeBase);
      return tick;
    }
  }

  bool findsKeyFrameBy(int64_t microseconds) {
    while (awaitsKeyFrame_) {
      std::optional<TrackPacket> packet = read();
      if (!packet) return false;
      const bool isLate =
          toMicroseconds(packet->packet->pts, header_.tracks[packet->track].timeBase) > microseconds;
      ahead_.push_back(std::move(*packet));
      if (isLate && !awaitsKeyFrame_) return false;
      if (ahead_.size() > kMaxPacketsBeforeKey) break;
    }
    return true;
  }

  static constexpr size_t kMaxPacketsBeforeKey = 4096;

  std::shared_ptr<SegmentLoader> loader_;
  size_t lane_;
  std::optional<LoadedSegment> pending_;  // the next run's first segment
  std::exception_ptr failure_;
  std::deque<TrackPacket> ahead_;
  int64_t audioFrom_;
  bool awaitsKeyFrame_ = false;

  // These describe the current run. Times are in microseconds.
  PlannedStep step_{};
  std::shared_ptr<const Bytes> initialisation_;
  std::unique_ptr<SampleStream> run_;
  std::vector<std::optional<uint32_t>> indexes_;  // this stream's, for each of the run's tracks
  int64_t offset_ = 0;
  int64_t reorderDelay_ = 0;
};

}  // namespace

std::unique_ptr<SampleStream> openAdaptiveStream(std::shared_ptr<SegmentLoader> loader, size_t lane,
                                                 std::optional<int64_t> from) {
  return std::make_unique<AdaptiveStream>(std::move(loader), lane, from);
}

void applyLabel(const TrackLabel& label, CencTrack& track) {
  const auto set = [&](const char* name, const std::string& value) {
    std::erase_if(track.tags.entries, [&](const auto& tag) { return tag.first == name; });
    track.tags.entries.emplace_back(name, value);
  };
  // The track's own code has three letters, as containers need.
  const std::string own = track.tags.find("language");
  if (!label.language.empty() && (own.empty() || own == "und")) set("language", label.language);
  if (!label.title.empty()) set("title", label.title);
  track.disposition =
      (label.isDefault ? AV_DISPOSITION_DEFAULT : 0) | (label.isForced ? AV_DISPOSITION_FORCED : 0);
}

int64_t unwrappedOffset(int64_t offset, int64_t mediaTime, int64_t wanted) {
  constexpr double kWrap = 8589934592.0 / 90000 * 1e6;
  return offset + std::llround(std::round(static_cast<double>(wanted - mediaTime - offset) / kWrap) * kWrap);
}

}  // namespace pxc::media
