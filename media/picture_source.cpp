#include "media/picture_source.h"

#include "codec/colour_tags.h"
#include "media/ffmpeg_releases.h"
#include "media/track_setup.h"

extern "C" {
#include <libavutil/opt.h>
#include <libswscale/swscale.h>
}

namespace pxc::media {
namespace {

// Each link of a chained Ogg file repeats Theora's headers, which have their top bit set.
bool holdsPicture(const AVPacket& packet, AVCodecID codec) {
  return packet.size > 0 && (codec != AV_CODEC_ID_THEORA || (packet.data[0] & 0x80) == 0);
}

}  // namespace

Scaler scalerToRgb(const AVFrame& from, AVPixelFormat format, Size size, int flags) {
  Scaler scaler(sws_getContext(from.width, from.height, static_cast<AVPixelFormat>(from.format),
                               static_cast<int>(size.width), static_cast<int>(size.height), format, flags,
                               nullptr, nullptr, nullptr));
  if (!scaler) fail(PXC_ERROR_UNSUPPORTED, "FFmpeg cannot convert this video's pixels to RGB");
  int64_t formatIsFullRange = 0;
  av_opt_get_int(scaler.get(), "src_range", 0, &formatIsFullRange);
  const int* matrix =
      sws_getCoefficients(static_cast<int>(matrixToShow(from.colorspace, sizeOf(from.width, from.height))));
  sws_setColorspaceDetails(scaler.get(), matrix,
                           formatIsFullRange != 0 || from.color_range == AVCOL_RANGE_JPEG ? 1 : 0, matrix, 1,
                           0, 1 << 16, 1 << 16);
  return scaler;
}

Picture pictureOf(const AVFrame& frame, const TrackInfo& track) {
  const Appearance appearance = appearanceOf(track);
  const AVFrameSideData* matrix = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX);
  Picture picture{.size = sizeOf(frame.width, frame.height),
                  .pixelAspect = appearance.pixelAspect.value_or(
                      pixelAspectOf(frame.sample_aspect_ratio).value_or(Size{1, 1})),
                  .orientation = matrix != nullptr ? orientationOf(matrix->data) : appearance.orientation};
  picture.checkShape();
  return picture;
}

PictureSource::PictureSource(const TrackInfo& track, int64_t origin, DamageHandler onDamage, Sink sink)
    : origin_(origin),
      onDamage_(std::move(onDamage)),
      sink_(std::move(sink)),
      decoder_(openDecoder(*track.parameters, track.timeBase)) {
  if (const NalCodec* codec = findNalCodec(track.codecName()))
    losses_.emplace(*codec, extradataOf(*track.parameters));
  concealment_.attach(*decoder_);
}

void PictureSource::report(const char* cause) const {
  if (onDamage_)
    onDamage_({.kind = Damage::Kind::Corrupt, .cause = cause, .microseconds = {{latest_, latest_}}});
}

// A stream that starts in mid-GOP gives errors until its first picture.
void PictureSource::noteDamage() const {
  if (hasDecoded_ || skippedAtStart_ == 0) report("a picture does not decode");
}

void PictureSource::noteResult(int result) {
  if (result == AVERROR(ENOMEM)) throw std::bad_alloc();
  if (concealment_.take() || (result < 0 && result != AVERROR_EOF && result != AVERROR(EAGAIN))) noteDamage();
}

void PictureSource::add(const AVPacket& packet) {
  if (!holdsPicture(packet, decoder_->codec_id)) return;
  if (const ByteView config = newExtradataOf(packet); losses_ && !config.empty()) losses_->takeConfig(config);
  // libavcodec fills the place of a lost reference picture silently.
  if (losses_ && losses_->followsLoss(bytesOf(packet))) report("a reference picture is missing");
  hasSentKey_ = hasSentKey_ || isKeyFrame(packet);
  if (!hasSentKey_ && !hasDecoded_) ++skippedAtStart_;
  send(&packet);
}

// A null packet asks for the frames that the decoder has held back.
void PictureSource::send(const AVPacket* packet) {
  noteResult(avcodec_send_packet(decoder_.get(), packet));
  while (true) {
    const int result = avcodec_receive_frame(decoder_.get(), decoded_.get());
    noteResult(result);
    if (result == AVERROR_EOF || result == AVERROR(EAGAIN)) return;
    if (result < 0) continue;
    if (decoded_->best_effort_timestamp != AV_NOPTS_VALUE)
      latest_ =
          av_sat_sub64(toMicroseconds(decoded_->best_effort_timestamp, decoder_->pkt_timebase), origin_);
    if (isCorrupt(*decoded_)) {
      noteDamage();
      continue;
    }
    if (!std::exchange(hasDecoded_, true) && !hasSentKey_) skippedAtStart_ = 0;
    sink_(*decoded_);
  }
}

}  // namespace pxc::media
