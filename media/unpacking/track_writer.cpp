#include "media/unpacking/track_writer.h"

#include "media/ffmpeg_releases.h"
#include "media/payload.h"

namespace pxc::media {
namespace {

constexpr int kOpusRate = 48000;
constexpr size_t kMaxReorderedPackets = 16;

bool mayReorder(AVCodecID codec) {
  const AVCodecDescriptor* descriptor = avcodec_descriptor_get(codec);
  return descriptor != nullptr && (descriptor->props & AV_CODEC_PROP_REORDER) != 0;
}

}  // namespace

TrackWriter::TrackWriter(Muxer& muxer, const Container& container, const TrackInfo& track, int64_t origin)
    : muxer_(muxer),
      container_(container),
      stream_(container.addStream(muxer, track)),
      timeBase_(track.timeBase),
      origin_(toTicks(origin, timeBase_)),
      mayReorder_(mayReorder(track.parameters->codec_id)),
      codec_(findNalCodec(track.codecName())) {
  if (!kMatroskaAddsPreSkip && container.isMatroska() && track.parameters->codec_id == AV_CODEC_ID_OPUS)
    origin_ += av_rescale_q(track.parameters->initial_padding, {1, kOpusRate}, timeBase_);
  if (codec_ != nullptr)
    bestEffort([&] { lengthSize_ = codec_->parseConfig(extradataOf(*track.parameters)).lengthSize; });
}

bool TrackWriter::uncovers(const AVPacket& packet) const {
  return isHidden(packet) && stream_.codecpar->codec_type == AVMEDIA_TYPE_VIDEO && !container_.isMp4();
}

// The output has one decoder configuration for each track, so a later one's parameter sets go in band, at
// each key frame so that a seek finds them.
Packet TrackWriter::withCurrentSets(Packet packet) {
  if (codec_ == nullptr) return packet;
  const ByteView config = newExtradataOf(*packet);
  if (!config.empty()) {
    DecoderConfig parsed = codec_->parseConfig(config);
    if (parsed.lengthSize != lengthSize_ && stream_.codecpar->extradata_size > 0)
      fail(PXC_ERROR_UNSUPPORTED, "a track changes the framing of its NAL units part way");
    lengthSize_ = parsed.lengthSize;
    laterSets_ = std::move(parsed.parameterSets);
  }
  if (config.empty() && (laterSets_.empty() || !isKeyFrame(*packet))) return packet;
  Packet longer = withParameterSets(*packet, laterSets_, lengthSize_);
  if (stream_.codecpar->extradata_size > 0) av_packet_free_side_data(longer.get());
  return longer;
}

bool TrackWriter::mustHoldFirst() const {
  const AVPacket& first = *held_.front();
  const AVMediaType type = stream_.codecpar->codec_type;
  if (mayReorder_ && held_.size() <= kMaxReorderedPackets &&
      toMicroseconds(av_sat_sub64(held_.back()->dts, first.dts), timeBase_) < kMaxInterleaveDelay / 2)
    return true;
  if (held_.size() > 1) return false;
  if (type == AVMEDIA_TYPE_SUBTITLE) return container_.isMp4();
  return first.duration == 0 && (type == AVMEDIA_TYPE_VIDEO || type == AVMEDIA_TYPE_AUDIO);
}

void TrackWriter::writeFirst(int64_t timeToNext) {
  const Packet packet = std::move(held_.front());
  held_.pop_front();
  const AVMediaType type = stream_.codecpar->codec_type;
  if (packet->duration == 0 && type != AVMEDIA_TYPE_SUBTITLE)
    packet->duration = std::max<int64_t>(timeToNext, 0);
  // An MP4's subtitles cannot overlap, so one gives way to the next.
  if (type == AVMEDIA_TYPE_SUBTITLE && !held_.empty())
    packet->duration = std::min(packet->duration, std::max<int64_t>(timeToNext, 0));
  packet->pts = av_sat_add64(packet->pts, origin_);
  packet->dts = av_sat_add64(packet->dts, origin_);
  if (container_.isMp4() && (type == AVMEDIA_TYPE_VIDEO || type == AVMEDIA_TYPE_AUDIO)) edits_.place(*packet);
  const bool repeatsTime = std::exchange(latestInSource_, packet->dts) == packet->dts;
  av_packet_rescale_ts(packet.get(), timeBase_, stream_.time_base);
  // Some containers let packets share a tick. Audio needs that only if its packets are shorter than one.
  const bool mayShare = (container_.format()->flags & AVFMT_TS_NONSTRICT) != 0 &&
                        (type == AVMEDIA_TYPE_AUDIO ? packet->duration <= 1 : repeatsTime);
  if (latest_) packet->dts = std::max(packet->dts, av_sat_add64(*latest_, mayShare ? 0 : 1));
  latest_ = packet->dts;
  packet->pts = std::max(packet->pts, packet->dts);
  muxer_.interleave(stream_.index, *packet, stream_.time_base);
}

void TrackWriter::write(Packet packet) {
  if (packet->size == 0 && packet->side_data_elems == 0) return;
  // With no edit list to hide them, the packets at a cut must take no time. Later pictures need only the
  // video's.
  if (isHidden(*packet) && latestShown_ != INT64_MIN && !container_.isMp4()) {
    if (stream_.codecpar->codec_type != AVMEDIA_TYPE_VIDEO) return;
    packet->pts = packet->dts = latestTaken_;
    packet->duration = 1;
  }
  latestTaken_ = packet->dts;
  if (!isHidden(*packet)) latestShown_ = std::max(latestShown_, packet->pts);
  // Matroska has no decoding times, and FFmpeg's guesses are too late until it has seen the pictures
  // reordered.
  int64_t limit = packet->pts;
  const bool isGuessedLate = packet->dts > limit;
  held_.push_back(withCurrentSets(std::move(packet)));
  for (auto each = held_.rbegin(); isGuessedLate && each != held_.rend() && (*each)->dts > limit; ++each) {
    (*each)->dts = limit;
    limit = av_sat_sub64(limit, 1);
  }
  while (!held_.empty() && !mustHoldFirst())
    writeFirst(held_.size() > 1 ? av_sat_sub64(held_[1]->dts, held_[0]->dts) : 0);
}

bool TrackWriter::shortenLastCue(int64_t microseconds) {
  if (held_.empty() || !container_.isMp4() || stream_.codecpar->codec_type != AVMEDIA_TYPE_SUBTITLE)
    return false;
  AVPacket& cue = *held_.back();
  const int64_t maxDuration = av_rescale_q(INT32_MAX, stream_.time_base, timeBase_) - 1;
  if (cue.duration <= maxDuration) return false;
  cue.duration =
      std::max<int64_t>(std::min(av_sat_sub64(toTicks(microseconds, timeBase_), cue.pts), maxDuration), 1);
  return true;
}

void TrackWriter::end(int64_t time) {
  while (!held_.empty())
    writeFirst(held_.size() > 1 ? av_sat_sub64(held_[1]->dts, held_[0]->dts)
                                : av_sat_sub64(time, latestShown_));
}

}  // namespace pxc::media
