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

Size sizeOf(int width, int height) { return {static_cast<uint32_t>(width), static_cast<uint32_t>(height)}; }

// Each link of a chained Ogg file repeats Theora's headers, which have their top bit set.
bool holdsPicture(const AVPacket& packet, AVCodecID codec) {
  return packet.size > 0 && (codec != AV_CODEC_ID_THEORA || (packet.data[0] & 0x80) == 0);
}

}  // namespace

void freeScaler(SwsContext* scaler) { sws_freeContext(scaler); }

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

PictureSource::PictureSource(SourceStreams& streams) : streams_(streams), stream_(streams.video()) {
  declaredPicture();  // refuses one that is too large
  decoder_ = openDecoder(*stream_.codecpar, stream_.time_base);
  concealment_.attach(*decoder_);
}

Picture PictureSource::declaredPicture() const {
  return pictureOf(sizeOf(stream_.codecpar->width, stream_.codecpar->height), nullptr);
}

Picture PictureSource::picture() const {
  return pictureOf(sizeOf(decoded_->width, decoded_->height), decoded_.get());
}

Picture PictureSource::pictureOf(Size size, const AVFrame* frame) const {
  checkPictureSize(size);
  Picture picture{.size = size};
  picture.pixelAspect =
      pixelAspectOf(av_guess_sample_aspect_ratio(nullptr, &streams_.video(), const_cast<AVFrame*>(frame)))
          .value_or(picture.pixelAspect);

  const AVFrameSideData* own =
      frame != nullptr ? av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX) : nullptr;
  const uint8_t* matrix = own != nullptr ? own->data : sideDataOf(stream_, AV_PKT_DATA_DISPLAYMATRIX);
  if (matrix != nullptr) picture.orientation = orientationOf(matrix);
  picture.checkShape();
  return picture;
}

// A stream that starts in mid-GOP gives errors until its first picture.
void PictureSource::noteDamage() {
  if (hasDecoded_ || skippedAtStart_ == 0)
    streams_.report(Damage::Kind::Corrupt, "a picture does not decode", latest_);
}

void PictureSource::noteResult(int result) {
  if (result == AVERROR(ENOMEM)) throw std::bad_alloc();
  if (concealment_.take() || (result < 0 && result != AVERROR_EOF && result != AVERROR(EAGAIN))) noteDamage();
}

void PictureSource::noteSent(const AVPacket& packet) {
  if (references_.followsLoss(packet))
    streams_.report(Damage::Kind::Corrupt, "a reference picture is missing", latest_);
  hasSentKey_ = hasSentKey_ || (packet.flags & AV_PKT_FLAG_KEY) != 0;
  if (!hasSentKey_ && !hasDecoded_) ++skippedAtStart_;
}

bool PictureSource::decodeOne() {
  while (true) {
    const int result = avcodec_receive_frame(decoder_.get(), decoded_.get());
    noteResult(result);
    drained_ = result == AVERROR_EOF;
    if (drained_) return false;
    if (result >= 0 && decoded_->best_effort_timestamp != AV_NOPTS_VALUE) {
      latest_ = av_rescale_q(av_sat_sub64(decoded_->best_effort_timestamp, streams_.origin(stream_)),
                             stream_.time_base, kMicroseconds);
    }
    if (result >= 0 && !isCorrupt(*decoded_)) break;
    if (result >= 0) noteDamage();
    if (result != AVERROR(EAGAIN)) continue;
    const Packet packet = streams_.next(stream_);
    if (!packet && !streams_.hasEnded(stream_)) return false;
    if (packet && !holdsPicture(*packet, decoder_->codec_id)) continue;
    if (packet) noteSent(*packet);
    // A null packet asks for the frames that the decoder has held back.
    noteResult(avcodec_send_packet(decoder_.get(), packet.get()));
  }
  if (!std::exchange(hasDecoded_, true) && !hasSentKey_) skippedAtStart_ = 0;
  return true;
}

}  // namespace pxc::media
