#include "media/manifest/adaptive_stream.h"

#include "media/input_kind.h"
#include "media/manifest/segment_check.h"

namespace pxc::media {
namespace {

// In microseconds: how far a segment's media may be from where the manifest puts it, before the manifest
// alone is believed. The rounded durations of a playlist add up, so it is allowed more.
constexpr int64_t kMaxDeclaredError = 10000000;
constexpr int64_t kMaxPlaylistError = 600000000;
// With no edit list, reordered pictures are shown up to this much later than the manifest says.
constexpr int64_t kMaxReorderDelay = 250000;
constexpr int64_t kMaxOverlap = 1000000;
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
    if (lane == 0 && loader_->mainPart()) addTracksAt(*loader_->mainPart());
    while (!run_) {
      if (!takeSegment())
        throw NoSegments(fmt::format("{} has no segment that can be read", loader_->outline().name));
      startRun();
    }
    areTracksFixed_ = true;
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
      forgetRun();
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
  // What comes before a programme may lack some of its tracks.
  void addTracksAt(int64_t time) {
    const int64_t start = loader_->availability().start;
    loader_->seek(lane_, time, false);
    if (takeSegment()) startRun();
    forgetRun();
    loader_->seek(lane_, start, true);
  }

  void forgetRun() {
    run_.reset();
    pending_.reset();
    ahead_.clear();
    failure_ = nullptr;
    reached_.reset();
    latestDecodeTime_.reset();
  }

  // In DASH, the times of one timeline never go back.
  bool repeatsEarlier(const LoadedSegment& loaded) {
    const bool continues = loaded.step.representation == step_.representation &&
                           loaded.step.segment.timeline == step_.segment.timeline;
    const std::optional<uint64_t> time =
        loaded.step.segment.offset ? firstDecodeTimeOf(loaded.bytes) : std::nullopt;
    if (!time) return false;
    return std::exchange(latestDecodeTime_, time) >= time && continues;
  }

  bool takeSegment() {
    if (pending_) return true;
    pending_ = loader_->take(lane_);
    if (pending_ && repeatsEarlier(*pending_)) {
      pending_->bytes.clear();
      loader_->reportLoss(
          lane_, {Damage::Kind::Corrupt, pending_->name + ": it has the times of an earlier segment"});
    }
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
    anchor_ = offsetFor(runStart + stamp);
    offset_ = stamp + anchor_;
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
    int64_t& anchor = loader_->anchors.try_emplace(segment.timeline, own).first->second;
    const int64_t shared = unwrappedOffset(anchor, mediaTime, segment.start);
    // A live playlist with no EXT-X-DISCONTINUITY-SEQUENCE gives old numbers to new timelines.
    const auto meets = [&](int64_t offset) {
      return std::abs(mediaTime + offset - *reached_) <= kMaxOverlap;
    };
    if (reached_ && !segment.offset && !meets(shared)) {
      if (meets(anchor_)) return anchor = anchor_;
      if (mediaTime + shared < *reached_) return anchor = std::max(own, *reached_ - mediaTime);
    }
    return std::abs(shared - own) <= kMaxPlaylistError ? shared : own;
  }

  // A run's tracks are matched to the stream's by kind, in order.
  void matchTracks() {
    indexes_.clear();
    std::set<uint32_t> taken;
    for (const CencTrack& own : run_->header().tracks) {
      std::optional<uint32_t>& index = indexes_.emplace_back();
      for (uint32_t each = 0; each < header_.tracks.size() && !index; ++each) {
        if (header_.tracks[each].type() == own.type() && taken.insert(each).second) index = each;
      }
      if (index) continue;
      if (areTracksFixed_) {
        loader_->reportLeftOut(own.describe() + ", which begins part way");
      } else {
        index = *taken.insert(static_cast<uint32_t>(header_.tracks.size())).first;
        addTrack(own);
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
    // The previous period has had this audio, or other audio in its place.
    if (track.isAudio() && reached_ && timeOf(packet.pts) < step_.period.from) return false;
    reached_ = std::max(reached_, std::optional(timeOf(av_sat_add64(packet.pts, packet.duration / 2))));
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
  bool areTracksFixed_ = false;
  // These two are empty after a seek.
  std::optional<int64_t> reached_;  // the end of the latest packet, in microseconds
  std::optional<uint64_t> latestDecodeTime_;

  // These describe the current run. Times are in microseconds.
  PlannedStep step_{};
  std::shared_ptr<const Bytes> initialisation_;
  std::unique_ptr<SampleStream> run_;
  std::vector<std::optional<uint32_t>> indexes_;  // this stream's, for each of the run's tracks
  int64_t anchor_ = 0;                            // the offset, without packed audio's timestamp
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
