#include "media/manifest/subtitle_stream.h"

#include "media/cenc/cue_stream.h"
#include "media/manifest/adaptive_stream.h"

namespace pxc::media {
namespace {

// A segment is read once the other tracks are this many microseconds into it. By then, they have placed its
// timeline.
constexpr int64_t kPlacingDelay = 200000;

class SubtitleStream : public SampleStream {
 public:
  SubtitleStream(std::shared_ptr<SegmentLoader> loader, size_t lane, std::optional<int64_t> from)
      : loader_(std::move(loader)), lane_(lane), from_(from.value_or(INT64_MIN)) {
    applyLabel(loader_->tracks()[lane].label, header_.tracks.emplace_back(format_->clone()));
  }

  // Empty packets let the other tracks go on, since the next cue may be far ahead or not yet published.
  std::optional<TrackPacket> next() override {
    loader_->fetchAhead(lane_);
    if (pending_) readCues(std::exchange(pending_, std::nullopt).value());
    if (!packets_.empty()) {
      TrackPacket packet = std::move(packets_.front());
      packets_.pop_front();
      return packet;
    }
    pending_ = loader_->take(lane_);
    if (!pending_) return std::nullopt;
    const Segment& segment = pending_->step.segment;
    return tickAt(segment.offset || pending_->bytes.empty() ? std::max<int64_t>(from_, 0)
                                                            : segment.start + kPlacingDelay);
  }

  bool canSeek() const override { return true; }
  void seek(int64_t microseconds) override {
    pending_.reset();
    packets_.clear();
    latest_.clear();
    from_ = microseconds;
    loader_->seek(lane_, microseconds, true);
  }
  void interrupt() override { loader_->interrupt(); }

 private:
  static TrackPacket tickAt(int64_t microseconds) {
    TrackPacket tick{0, makePacket()};
    tick.packet->pts = tick.packet->dts = toTicks(microseconds, kCueTimeBase);
    return tick;
  }

  int64_t offsetFor(const Segment& segment, int64_t mediaTime) const {
    if (segment.offset) return *segment.offset;
    const auto anchor = loader_->anchors.find(segment.timeline);
    return anchor != loader_->anchors.end() ? unwrappedOffset(anchor->second, mediaTime, segment.start) : 0;
  }

  void readCues(LoadedSegment loaded) {
    const PlannedStep& step = loaded.step;
    try {
      if (!loaded.bytes.empty()) readSegment(loaded);
    } catch (const Error& error) {
      loader_->reportLoss(lane_, {Damage::Kind::Corrupt, error.what()});
    }
    packets_.push_back(tickAt(
        step.kind == PlannedStep::Kind::Gap ? step.segment.end : std::min(step.segment.end, step.period.to)));
  }

  // A cue that spans several segments is repeated in each.
  void readSegment(LoadedSegment& loaded) {
    loaded.bytes.insert(loaded.bytes.begin(), loaded.initialisation->begin(), loaded.initialisation->end());
    const std::unique_ptr<SampleStream> stream = openSampleStream(
        std::make_unique<Source>(streamOf(std::move(loaded.bytes)), loaded.name), {.isExcerpt = true});
    const auto earlier = std::exchange(latest_, {});
    while (std::optional<TrackPacket> cue = stream->next()) {
      if (cue->format->parameters->codec_id != AV_CODEC_ID_WEBVTT)
        fail(PXC_ERROR_FORMAT, "{} is not WebVTT or TTML", loaded.name);
      AVPacket& packet = *cue->packet;
      const frames::TimeBase timeBase = timeBaseOf(cue->format->timeBase);
      const int64_t offset = offsetFor(loaded.step.segment, timeBase.microseconds(packet.pts));
      const int64_t start =
          std::max({timeBase.microseconds(packet.pts) + offset, loaded.step.period.from, int64_t{0}});
      const int64_t end =
          std::min(timeBase.microseconds(packet.pts + packet.duration) + offset, loaded.step.period.to);
      packet.pts = packet.dts = toTicks(start, kCueTimeBase);
      packet.duration = toTicks(end, kCueTimeBase) - packet.pts;
      if (end <= start) continue;
      const auto identity = latest_.emplace(packet.pts, std::string(textOf(cue->bytes()))).first;
      if (end > from_ && !earlier.contains(*identity))
        packets_.push_back({0, std::move(cue->packet), nullptr, format_});
    }
  }

  std::shared_ptr<SegmentLoader> loader_;
  size_t lane_;
  int64_t from_;
  std::shared_ptr<const CencTrack> format_ = std::make_shared<CencTrack>(CencTrack::webVtt(kCueTimeBase));
  std::optional<LoadedSegment> pending_;
  std::deque<TrackPacket> packets_;
  std::set<std::pair<int64_t, std::string>> latest_;  // the time and the text of the latest segment's cues
};

}  // namespace

std::unique_ptr<SampleStream> openSubtitleStream(std::shared_ptr<SegmentLoader> loader, size_t lane,
                                                 std::optional<int64_t> from) {
  return std::make_unique<SubtitleStream>(std::move(loader), lane, from);
}

}  // namespace pxc::media
