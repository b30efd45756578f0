#include "media/cenc/demuxed_stream.h"

#include <deque>
#include <map>

#include "media/cenc/webm_encryption.h"
#include "media/framing/checked_input.h"

namespace pxc::media {
namespace {

// A track that has not begun within this many packets does not decide where the stream starts.
constexpr size_t kMaxFirstPackets = 64;
// Decoding times that go back by more microseconds than this have restarted.
constexpr int64_t kMaxStepBack = 500000;

bool isAudioOrVideo(const AVStream& stream) {
  return stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO ||
         stream.codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
}

class DemuxedStream : public SampleStream {
 public:
  DemuxedStream(std::unique_ptr<Source> source, const char* demuxer, const StreamOptions& options)
      : source_(std::move(source)),
        onDamage_(options.onDamage),
        isWebM_(demuxer == std::string_view("matroska")) {
    io_ = ioFor(source_->stream());
    if (!options.isExcerpt) {
      auto checked = std::make_unique<CheckedInput>(source_->location(), std::move(io_));
      checked_ = checked.get();
      io_ = ioFor(std::move(checked));
    }
    input_ = openInput(source_->location(), demuxer, io_.get());
    if (checked_ != nullptr) checked_->confirm(*input_->iformat);
    // WebM's header says all that is needed, and no parser or decoder may see its ciphertext.
    if (isWebM_) input_->flags |= AVFMT_FLAG_NOPARSE;
    if (!isWebM_)
      check(avformat_find_stream_info(input_.get(), nullptr), "understand " + source_->location().name);
    describe();
    describedStreams_ = static_cast<int>(input_->nb_streams);
    findStart();
  }

  std::optional<TrackPacket> next() override {
    if (ahead_.empty()) return read();
    TrackPacket packet = std::move(ahead_.front());
    ahead_.pop_front();
    return packet;
  }
  bool canSeek() const override { return source_->canSeek(); }
  void seek(int64_t microseconds) override {
    ahead_.clear();
    hasSought_ = true;
    for (auto& [index, track] : tracks_) track.end = AV_NOPTS_VALUE;
    const int64_t time = std::max(microseconds, *header_.start);
    if (av_seek_frame(input_.get(), -1, time, AVSEEK_FLAG_BACKWARD) < 0)
      check(av_seek_frame(input_.get(), -1, time, 0), "seek in " + source_->location().name);
  }
  void interrupt() override { source_->interrupt(); }

 private:
  // Times are in the track's ticks.
  struct Track {
    uint32_t index;
    std::shared_ptr<const CencTrack> format;
    int64_t end = AV_NOPTS_VALUE;
    int64_t delay = 0;
  };

  void describe() {
    header_.container = isWebM_ ? "WebM" : "MPEG";
    if (isWebM_) header_.metadata.tags = Tags::of(input_->metadata);
    for (const AVChapter* chapter : std::span(input_->chapters, input_->nb_chapters))
      header_.metadata.chapters.push_back(
          {chapter->time_base, chapter->start, chapter->end, Tags::of(chapter->metadata)});
    for (const AVStream* stream : std::span(input_->streams, input_->nb_streams)) {
      TrackInfo info = TrackInfo::of(*stream);
      const AVCodecParameters& parameters = *info.parameters;
      if (parameters.width <= 0 && parameters.sample_rate <= 0 && parameters.codec_id != AV_CODEC_ID_WEBVTT) {
        header_.leftOut.push_back(info.describe());
        continue;
      }
      info.parameters->codec_tag = 0;
      const TrackEncryption encryption = takeWebMEncryption(info);
      const CencTrack& track = header_.tracks.emplace_back(std::move(info), encryption);
      tracks_[stream->index] = {static_cast<uint32_t>(header_.tracks.size() - 1),
                                std::make_shared<CencTrack>(track.clone())};
    }
    if (tracks_.empty()) fail(PXC_ERROR_FORMAT, "{} has no video or audio", source_->location().name);
  }

  void findStart() {
    std::set<uint32_t> begun;
    while (begun.size() < tracks_.size() && ahead_.size() < kMaxFirstPackets) {
      std::optional<TrackPacket> packet = read();
      if (!packet) break;
      const int64_t time = timeBaseOf(packet->format->timeBase).microseconds(packet->packet->pts);
      header_.start = std::min(time, header_.start.value_or(time));
      begun.insert(packet->track);
      ahead_.push_back(std::move(*packet));
    }
    // WebM's audio starts before 0 by its codec's delay.
    header_.start = std::max<int64_t>(header_.start.value_or(0), 0);
    if (input_->duration > 0) header_.end = av_sat_add64(isWebM_ ? 0 : *header_.start, input_->duration);
  }

  void report(const Damage& damage) const {
    if (onDamage_) return onDamage_(damage);
    const bool isCut = damage.kind == Damage::Kind::CutOff;
    fail(isCut ? PXC_ERROR_TRUNCATED : PXC_ERROR_FORMAT, "{} is {}: {}", source_->location().name,
         isCut ? "cut off" : "damaged", damage.cause);
  }

  // The demuxer steps over most damage, and takes an error for the end.
  bool readFrame(AVPacket& packet) {
    const bool hasEnded = av_read_frame(input_.get(), &packet) < 0;
    if (io_->error != AVERROR_EOF) check(io_->error, "read " + source_->location().name);
    if (checked_ == nullptr) return !hasEnded;
    if (hasEnded && !hasSought_ && !std::exchange(isChecked_, true)) checked_->finish();
    for (const Damage& damage : checked_->takeDamage()) report(damage);
    if (hasEnded && checked_->loss()) report(*checked_->loss());
    return !hasEnded;
  }

  void completeTimes(AVPacket& packet, Track& track) const {
    if (packet.dts == AV_NOPTS_VALUE) packet.dts = packet.pts;
    if (packet.dts == AV_NOPTS_VALUE) packet.dts = track.end != AV_NOPTS_VALUE ? track.end : 0;
    if (packet.pts == AV_NOPTS_VALUE) packet.pts = packet.dts;
    const int64_t step = track.end != AV_NOPTS_VALUE ? av_sat_sub64(track.end, packet.dts) : 0;
    if (!isWebM_ && toMicroseconds(step, track.format->timeBase) > kMaxStepBack) track.delay += step;
    track.end = av_sat_add64(packet.dts, packet.duration);
    packet.pts = av_sat_add64(packet.pts, track.delay);
    packet.dts = av_sat_add64(packet.dts, track.delay);
  }

  std::optional<TrackPacket> read() {
    for (Packet packet = makePacket(); readFrame(*packet); packet = makePacket()) {
      const auto found = tracks_.find(packet->stream_index);
      if (packet->stream_index >= describedStreams_ && isAudioOrVideo(*input_->streams[packet->stream_index]))
        fail(PXC_ERROR_UNSUPPORTED, "{} gains a track part way, with no discontinuity",
             source_->location().name);
      if (found == tracks_.end() || packet->size == 0) continue;
      Track& track = found->second;
      completeTimes(*packet, track);
      TrackPacket result{track.index, std::move(packet), nullptr, track.format};
      try {
        if (track.format->encryption.scheme)
          takeWebMProtection(result, track.format->encryption.defaultKeyId);
        return result;
      } catch (const Error& error) {
        report({Damage::Kind::Corrupt, error.what()});
      }
    }
    return std::nullopt;
  }

  std::unique_ptr<Source> source_;
  DamageHandler onDamage_;
  bool isWebM_;
  CheckedInput* checked_ = nullptr;  // owned by `io_`
  Io io_;
  Input input_;
  std::map<int, Track> tracks_;  // by libavformat's index
  std::deque<TrackPacket> ahead_;
  int describedStreams_ = 0;
  bool hasSought_ = false;
  bool isChecked_ = false;
};

}  // namespace

std::unique_ptr<SampleStream> openDemuxedStream(std::unique_ptr<Source> source, const char* demuxer,
                                                const StreamOptions& options) {
  return std::make_unique<DemuxedStream>(std::move(source), demuxer, options);
}

}  // namespace pxc::media
