#include "media/packing/jpeg_framer.h"

#include "frames/jpeg_encoder.h"
#include "media/ffmpeg_releases.h"
#include "media/picture_source.h"
#include "media/track_setup.h"

extern "C" {
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

namespace pxc::media {
namespace {

// Chroma is halved only if the source's already is.
JpegLayout layoutFor(int format) {
  const AVPixFmtDescriptor* description = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(format));
  const bool isGrey = description->nb_components <= 2 && (description->flags & AV_PIX_FMT_FLAG_PAL) == 0;
  return isGrey || description->log2_chroma_h > 0 ? frames::kHalfChroma : frames::kFullChroma;
}

TrackInfo jpegInfoFor(const TrackInfo& source, bool isRendition) {
  const Picture picture = PictureSetup::of(source).picture;
  TrackInfo info = pictureInfoOf({picture, source.frameRate}, source.timeBase);
  info.disposition = source.disposition;
  info.tags = source.tags;
  if (!isRendition) info.sourceIndex = source.sourceIndex;
  return info;
}

}  // namespace

JpegFramer::JpegFramer(const TrackInfo& source, int64_t origin, int quality, bool isRendition)
    : Framer(jpegInfoFor(source, isRendition), origin), quality_(quality) {}

frames::Track JpegFramer::describe() const {
  frames::Track track = clearTrackOf(info_, true);
  track.codec = kJpegCodec;
  return track;
}

// Chroma is repeated rather than interpolated, so that halving it again gives back the source's samples.
void JpegFramer::convertToRgb(const AVFrame& from, Size size) {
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

void JpegFramer::add(const AVFrame& frame, Picture picture) {
  convertToRgb(frame, picture.size);
  frames::CodedRectangle coded =
      frames::encodeJpeg({rgb_->data[0], picture.size, static_cast<size_t>(rgb_->linesize[0])}, quality_,
                         layoutFor(frame.format));
  picture.rectangles = {coded.rectangle};
  ++packetCount_;
  emit({{.time = timeline_.place(frame.best_effort_timestamp, durationOf(frame)),
         .picture = std::move(picture)},
        std::move(coded.payload)});
}

}  // namespace pxc::media
