#include "media/frame_uploader.h"

#include "codec/colour_tags.h"
#include "engine/runner.h"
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

// RGB frames are converted to JFIF's YCbCr: BT.601 at full range.
ColourTags colourTagsOf(const AVFrame& frame, Size size) {
  if (isRgbFrame(frame)) return {.matrix = kBt601Matrix, .range = ColourTags::Range::Full};
  const bool hasMatrix = frame.colorspace != AVCOL_SPC_UNSPECIFIED;
  return {static_cast<uint8_t>(frame.color_primaries), static_cast<uint8_t>(frame.color_trc),
          hasMatrix ? static_cast<uint8_t>(matrixToShow(frame.colorspace, size)) : kUnspecified,
          frame.color_range == AVCOL_RANGE_JPEG ? ColourTags::Range::Full : ColourTags::Range::Limited};
}

PictureFormat formatOf(const AVFrame& frame) {
  const Size size = {static_cast<uint32_t>(frame.width), static_cast<uint32_t>(frame.height)};
  checkPictureSize(size);
  // Rows are padded to multiples of 64 bytes, for swscale's vector code.
  return {.codedSize = {static_cast<uint32_t>(roundUp(size.width, kScalerSlack)),
                        static_cast<uint32_t>(roundUp(size.height, 16))},
          .croppedSize = size,
          .sampling = kNv12,
          .colour = colourTagsOf(frame, size),
          .pixelAspect = pixelAspectOf(frame.sample_aspect_ratio)};
}

}  // namespace

void FrameUploader::prepareFor(const AVFrame& frame, const PictureFormat& format) {
  const std::array<int, 4> input = {frame.width, frame.height, frame.format, frame.color_range};
  if (scaler_ && input == scalerInput_) return;
  scaler_.reset(sws_getContext(frame.width, frame.height, static_cast<AVPixelFormat>(frame.format),
                               frame.width, frame.height, AV_PIX_FMT_NV12, SWS_BILINEAR, nullptr, nullptr,
                               nullptr));
  if (!scaler_) fail(PXC_ERROR_UNSUPPORTED, "FFmpeg cannot convert this video's pixels");
  // The range is not converted, since the colour shader is told of it.
  const int isFull = format.colour.range == ColourTags::Range::Full ? 1 : 0;
  const int* matrix = sws_getCoefficients(SWS_CS_ITU601);
  sws_setColorspaceDetails(scaler_.get(), matrix, isFull, matrix, isFull, 0, 1 << 16, 1 << 16);
  converted_.assign(format.totalBytes() + kScalerSlack, 0);
  buffer_ = backend_.allocate(format.totalBytes());
  scalerInput_ = input;
}

Planes FrameUploader::upload(const AVFrame& frame, const Appearance& appearance) {
  const PictureFormat format = formatOf(frame);
  prepareFor(frame, format);
  const uint32_t width = format.codedSize.width;
  const std::array<uint8_t*, 4> planes = {converted_.data(), &converted_[format.lumaBytes()]};
  const std::array<int, 4> strides = {static_cast<int>(width), static_cast<int>(width)};
  check(sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, planes.data(), strides.data()),
        "convert a picture");
  copyMemory(backend_, buffer_->memory(), Memory::host(converted_.data()), format.totalBytes());
  return {buffer_, format, appearance};
}

}  // namespace pxc::media
