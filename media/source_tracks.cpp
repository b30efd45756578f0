#include "media/source_tracks.h"

#include "frames/jpeg_encoder.h"

extern "C" {
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

namespace pxc::media {
namespace {

// Sound that ends this close to the start is kept, because each packet leans on the one before.
constexpr int64_t kSoundLeadIn = 20000;

Size sizeOf(int width, int height) { return {static_cast<uint32_t>(width), static_cast<uint32_t>(height)}; }

// Chroma is halved only if the source's already is.
JpegLayout layoutFor(int format) {
  const AVPixFmtDescriptor* description = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(format));
  const bool isGrey = description->nb_components <= 2 && (description->flags & AV_PIX_FMT_FLAG_PAL) == 0;
  return isGrey || description->log2_chroma_h > 0 ? frames::kHalfChroma : frames::kFullChroma;
}

}  // namespace

int64_t Timeline::place(int64_t sourceTime, int64_t duration) {
  int64_t time = sourceTime == AV_NOPTS_VALUE ? end_ : av_sat_add64(sourceTime, offset_);
  if (latest_ && time < *latest_ - second_) {
    // The clock went back in a kind of file where it should not, so the demuxer has left it alone.
    offset_ = av_sat_add64(offset_, av_sat_sub64(end_, time));
    time = end_;
  }
  if (latest_) time = std::max(time, av_sat_add64(*latest_, 1));
  latest_ = time;
  end_ = av_sat_add64(time, std::max<int64_t>(duration, 1));
  return time;
}

frames::Track SoundTrack::describe() const {
  return {frames::TrackKind::Sound, timeBaseOf(stream_.time_base), soundSetup(*stream_.codecpar)};
}

std::optional<Sample> SoundTrack::next() {
  while (const Packet packet = streams_.next(stream_)) {
    const int64_t time = timeline_.place(packet->pts, packet->duration);
    if (packet->size == 0 || av_rescale_q(timeline_.end(), stream_.time_base, kMicroseconds) < -kSoundLeadIn)
      continue;
    Sample sample;
    sample.header.time = time;
    append(sample.payload, bytesOf(*packet));
    return sample;
  }
  return std::nullopt;
}

PictureTrack::PictureTrack(SourceStreams& streams, int quality)
    : SourceTrack(streams, streams.video()), quality_(quality) {
  pictureOf(sizeOf(stream_.codecpar->width, stream_.codecpar->height), nullptr);
  decoder_ = openDecoder(*stream_.codecpar, stream_.time_base);
}

void PictureTrack::freeScaler(SwsContext* scaler) { sws_freeContext(scaler); }

bool PictureTrack::isHighDynamicRange() const {
  return stream_.codecpar->color_trc == AVCOL_TRC_SMPTE2084 ||
         stream_.codecpar->color_trc == AVCOL_TRC_ARIB_STD_B67;
}

Picture PictureTrack::pictureOf(Size size, const AVFrame* frame) const {
  checkPictureSize(size);
  Picture picture{.size = size};
  AVRational aspect = av_guess_sample_aspect_ratio(nullptr, &streams_.video(), const_cast<AVFrame*>(frame));
  av_reduce(&aspect.num, &aspect.den, aspect.num, aspect.den, UINT16_MAX);
  if (aspect.num > 0 && aspect.den > 0) picture.pixelAspect = sizeOf(aspect.num, aspect.den);

  const AVFrameSideData* own =
      frame != nullptr ? av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX) : nullptr;
  const uint8_t* matrix =
      own != nullptr ? own->data : av_stream_get_side_data(&stream_, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
  if (matrix != nullptr) picture.orientation = orientationOf(matrix);
  picture.checkShape();
  return picture;
}

frames::Track PictureTrack::describe() const {
  const AVRational rate = streams_.frameRate();
  const PictureSetup setup{pictureOf(sizeOf(stream_.codecpar->width, stream_.codecpar->height), nullptr),
                           rate.num > 0 && rate.den > 0 ? rate : AVRational{0, 1}};
  return {frames::TrackKind::Picture, timeBaseOf(stream_.time_base), setup.serialise()};
}

bool PictureTrack::decodeOne() {
  const auto note = [this](int result) {
    if (result == AVERROR(ENOMEM)) throw std::bad_alloc();
    sawDamage_ = sawDamage_ || (result < 0 && result != AVERROR_EOF);
  };
  while (true) {
    const int result = avcodec_receive_frame(decoder_.get(), decoded_.get());
    if (result >= 0) break;
    drained_ = result == AVERROR_EOF;
    if (drained_) return false;
    if (result != AVERROR(EAGAIN)) {
      note(result);
      continue;
    }
    const Packet packet = streams_.next(stream_);
    if (!packet && !streams_.hasEnded(stream_)) return false;
    // A null packet asks for the frames that the decoder has held back.
    if (!packet || packet->size > 0) note(avcodec_send_packet(decoder_.get(), packet.get()));
  }
  sawDamage_ =
      sawDamage_ || decoded_->decode_error_flags != 0 || (decoded_->flags & AV_FRAME_FLAG_CORRUPT) != 0;
  return true;
}

// Chroma is repeated rather than interpolated, so that halving it again gives back the source's samples.
void PictureTrack::convertToRgb() {
  const AVFrame& from = *decoded_;
  const std::array<int, 5> input = {from.width, from.height, from.format, from.colorspace, from.color_range};
  if (!scaler_ || input != scalerInput_) {
    scaler_.reset(sws_getContext(
        from.width, from.height, static_cast<AVPixelFormat>(from.format), from.width, from.height,
        AV_PIX_FMT_RGB24, SWS_POINT | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT, nullptr, nullptr, nullptr));
    if (!scaler_) fail(PXC_ERROR_UNSUPPORTED, "FFmpeg cannot convert this video's pixels to RGB");
    int64_t formatIsFullRange = 0;
    av_opt_get_int(scaler_.get(), "src_range", 0, &formatIsFullRange);
    const int* matrix = sws_getCoefficients(from.colorspace);
    sws_setColorspaceDetails(scaler_.get(), matrix,
                             formatIsFullRange != 0 || from.color_range == AVCOL_RANGE_JPEG ? 1 : 0, matrix,
                             1, 0, 1 << 16, 1 << 16);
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
  if (!decodeOne()) return std::nullopt;
  Picture picture = pictureOf(sizeOf(decoded_->width, decoded_->height), decoded_.get());
  convertToRgb();
  frames::CodedRectangle coded =
      frames::encodeJpeg({rgb_->data[0], picture.size, static_cast<size_t>(rgb_->linesize[0])}, quality_,
                         layoutFor(decoded_->format));
  picture.rectangles = {coded.rectangle};

  const AVRational rate = streams_.frameRate();
  const int64_t usual = av_rescale_q(1, rate.num > 0 ? av_inv_q(rate) : AVRational{1, 25}, stream_.time_base);
  const int64_t time = timeline_.place(decoded_->best_effort_timestamp,
                                       decoded_->pkt_duration > 0 ? decoded_->pkt_duration : usual);
  ++pictureCount_;
  return Sample{{.time = time, .picture = std::move(picture)}, std::move(coded.payload)};
}

}  // namespace pxc::media
