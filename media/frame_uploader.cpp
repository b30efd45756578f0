#include "media/frame_uploader.h"

#include "engine/runner.h"
#include "codec/colour_tags.h"
#include "media/track_setup.h"

extern "C" {
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

namespace pxc::media {
namespace {

// swscale's vector code may write a little past the end of a row.
constexpr size_t kScalerSlack = 64;

bool isRgbFrame(const AVFrame& frame) {
  const uint64_t flags = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format))->flags;
  return (flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0;
}

// Planes are described by a sequence parameter set, of which only the sizes and the colour matter here.
h264::Sps formatOf(const AVFrame& frame) {
  h264::Sps format;
  format.croppedSize = {static_cast<uint32_t>(frame.width), static_cast<uint32_t>(frame.height)};
  checkPictureSize(format.croppedSize);
  // Rows are kept to multiples of 64 bytes, for that vector code.
  format.macroblocks = {static_cast<uint32_t>(roundUp(frame.width, kScalerSlack) / h264::kMacroblockSide),
                        static_cast<uint32_t>(divideUp(frame.height, h264::kMacroblockSide))};
  format.pixelAspect = pixelAspectOf(frame.sample_aspect_ratio);
  if (isRgbFrame(frame)) {
    format.colour = Colour::Jfif;
  } else if (frame.colorspace != AVCOL_SPC_UNSPECIFIED || frame.color_range == AVCOL_RANGE_JPEG) {
    format.colour =
        colourOf(matrixToShow(frame.colorspace, format.croppedSize), frame.color_range == AVCOL_RANGE_JPEG);
  }
  return format;
}

}  // namespace

void FrameUploader::prepareFor(const AVFrame& frame, const h264::Sps& format) {
  const std::array<int, 4> input = {frame.width, frame.height, frame.format, frame.color_range};
  if (scaler_ && input == scalerInput_) return;
  scaler_.reset(sws_getContext(frame.width, frame.height, static_cast<AVPixelFormat>(frame.format),
                               frame.width, frame.height, AV_PIX_FMT_NV12, SWS_BILINEAR, nullptr, nullptr,
                               nullptr));
  if (!scaler_) fail(PXC_ERROR_UNSUPPORTED, "FFmpeg cannot convert this video's pixels");
  // The range stays as it is, since the shader that makes RGB is told of it.
  const int isFull = format.colour && isFullRange(*format.colour) ? 1 : 0;
  const int* matrix = sws_getCoefficients(SWS_CS_ITU601);
  sws_setColorspaceDetails(scaler_.get(), matrix, isFull, matrix, isFull, 0, 1 << 16, 1 << 16);
  converted_.assign(format.planesSize() + kScalerSlack, 0);
  buffer_ = backend_.allocate(format.planesSize());
  scalerInput_ = input;
}

Planes FrameUploader::upload(const AVFrame& frame, const h264::Appearance& appearance) {
  const auto format = std::make_shared<const h264::Sps>(formatOf(frame));
  prepareFor(frame, *format);
  const auto [width, height] = format->codedSize();
  const std::array<uint8_t*, 4> planes = {converted_.data(), &converted_[size_t{width} * height]};
  const std::array<int, 4> strides = {static_cast<int>(width), static_cast<int>(width)};
  check(sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, planes.data(), strides.data()),
        "convert a picture");
  copyMemory(backend_, buffer_->memory(), Memory::host(converted_.data()), format->planesSize());
  return {buffer_, format, appearance.pictureOf(*format)};
}

}  // namespace pxc::media
