#include "media/source_tracks.h"

#include "frames/jpeg_encoder.h"
#include "media/ffmpeg_releases.h"

extern "C" {

#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

namespace pxc::media {
namespace {

// Audio that an edit list hides is kept if it ends this close to the start, because decoding a packet depends
// on the one before.
constexpr int64_t kAudioLeadIn = 20000;

// Chroma is halved only if the source's already is.
JpegLayout layoutFor(int format) {
  const AVPixFmtDescriptor* description = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(format));
  const bool isGrey = description->nb_components <= 2 && (description->flags & AV_PIX_FMT_FLAG_PAL) == 0;
  return isGrey || description->log2_chroma_h > 0 ? frames::kHalfChroma : frames::kFullChroma;
}

}  // namespace

void Sample::setTimes(int64_t decoding, int64_t presentation) {
  delay = std::clamp<int64_t>(av_sat_sub64(presentation, decoding), 0, UINT32_MAX);
  header.picture->rectangles[0].h264.delay = static_cast<uint32_t>(delay);
  header.time = av_sat_add64(decoding, delay);
}

int64_t Timeline::place(int64_t sourceTime, int64_t duration) {
  int64_t time = sourceTime == AV_NOPTS_VALUE ? end_ : av_sat_add64(sourceTime, offset_);
  if (latest_ && time < av_sat_sub64(*latest_, second_)) {
    // The timestamps went back in a format that allows no discontinuities, so the demuxer has not corrected
    // them.
    offset_ = av_sat_add64(offset_, av_sat_sub64(end_, time));
    time = end_;
  }
  if (latest_) time = std::max(time, av_sat_add64(*latest_, 1));
  latest_ = time;
  end_ = av_sat_add64(time, std::max<int64_t>(duration, 1));
  return time;
}

bool SourceTrack::isHighDynamicRange() const {
  return stream_.codecpar->color_trc == AVCOL_TRC_SMPTE2084 ||
         stream_.codecpar->color_trc == AVCOL_TRC_ARIB_STD_B67;
}

AVRational SourceTrack::frameRate() const {
  const AVRational rate = streams_.frameRate();
  return rate.num > 0 && rate.den > 0 ? rate : AVRational{0, 1};
}

int64_t SourceTrack::usualDuration() const {
  return av_rescale_q(1, frameRate().num > 0 ? av_inv_q(frameRate()) : AVRational{1, 25}, stream_.time_base);
}

void SourceTrack::report(Damage::Kind kind, std::string cause) const {
  streams_.report(kind, std::move(cause), av_rescale_q(endTime(), stream_.time_base, kMicroseconds));
}

AudioTrack::AudioTrack(SourceStreams& streams, const AVStream& stream) : SourceTrack(streams, stream) {
  if (!streams.hasChecksums())
    bestEffort([this] { decoder_ = openDecoder(*stream_.codecpar, stream_.time_base); });
}

// Failures count only once a packet has decoded: a recording may start in mid-packet, and the decoder may
// lack the codec's profile.
bool AudioTrack::isIntact(const AVPacket& packet) {
  if (!decoder_) return true;
  int result = avcodec_send_packet(decoder_.get(), &packet);
  while (result >= 0) {
    result = avcodec_receive_frame(decoder_.get(), decoded_.get());
    hasDecoded_ = hasDecoded_ || result >= 0;
  }
  return !hasDecoded_ || result == AVERROR(EAGAIN) || result == AVERROR_PATCHWELCOME;
}

frames::Track AudioTrack::describe() const {
  return {frames::TrackKind::Audio, timeBaseOf(stream_.time_base), audioSetup(*stream_.codecpar)};
}

std::optional<Sample> AudioTrack::next() {
  while (const Packet packet = streams_.next(stream_)) {
    if (std::exchange(latestHasFailed_, false))
      report(Damage::Kind::Corrupt, "an audio packet does not decode");
    const int64_t time = timeline_.place(packet->pts, packet->duration);
    const bool isHidden = (packet->flags & AV_PKT_FLAG_DISCARD) != 0 &&
                          av_rescale_q(timeline_.end(), stream_.time_base, kMicroseconds) < -kAudioLeadIn;
    if (packet->size == 0 || isHidden) continue;
    latestHasFailed_ = !isIntact(*packet);
    if (latestHasFailed_) continue;
    Sample sample;
    sample.header.time = time;
    append(sample.payload, bytesOf(*packet));
    return sample;
  }
  if (hasEnded() && std::exchange(latestHasFailed_, false))
    report(Damage::Kind::CutOff, "its last audio packet is incomplete");
  return std::nullopt;
}

frames::Track PictureTrack::describe() const {
  const PictureSetup setup{source_.declaredPicture(), frameRate()};
  return {frames::TrackKind::Picture, timeBaseOf(stream_.time_base), setup.serialise()};
}

// Chroma is repeated rather than interpolated, so that halving it again gives back the source's samples.
void PictureTrack::convertToRgb(Size size) {
  const AVFrame& from = source_.frame();
  const std::array<int, 5> input = {from.width, from.height, from.format, from.colorspace, from.color_range};
  if (!scaler_ || input != scalerInput_) {
    scaler_ = scalerToRgb(from, AV_PIX_FMT_RGB24, size, SWS_POINT | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT);
    av_frame_unref(rgb_.get());
    rgb_->width = from.width;
    rgb_->height = from.height;
    rgb_->format = AV_PIX_FMT_RGB24;
    check(av_frame_get_buffer(rgb_.get(), 0), "allocate a picture");
    scalerInput_ = input;
  }
  check(sws_scale(scaler_.get(), from.data, from.linesize, 0, from.height, rgb_->data, rgb_->linesize),
        "convert a picture");
}

std::optional<Sample> PictureTrack::next() {
  if (!source_.decodeOne()) return std::nullopt;
  const AVFrame& decoded = source_.frame();
  Picture picture = source_.picture();
  convertToRgb(picture.size);
  frames::CodedRectangle coded =
      frames::encodeJpeg({rgb_->data[0], picture.size, static_cast<size_t>(rgb_->linesize[0])}, quality_,
                         layoutFor(decoded.format));
  picture.rectangles = {coded.rectangle};

  const int64_t time = timeline_.place(decoded.best_effort_timestamp,
                                       durationOf(decoded) > 0 ? durationOf(decoded) : usualDuration());
  ++pictureCount_;
  return Sample{{.time = time, .picture = std::move(picture)}, std::move(coded.payload)};
}

}  // namespace pxc::media
