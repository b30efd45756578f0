#include "media/frame_uploader.h"

#include <algorithm>

#include "codec/colour_tags.h"
#include "engine/runner.h"
#include "media/track_setup.h"

extern "C" {
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

namespace pxc::media {
namespace {

// swscale's vector code may write a little past the end of a row.
constexpr size_t kScalerSlack = 64;

const AVPixFmtDescriptor& layoutOf(const AVFrame& frame) {
  return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
}

// RGB frames are converted to JFIF's YCbCr: BT.601 at full range.
ColourTags colourTagsOf(const AVFrame& frame, Size size) {
  ColourTags tags{static_cast<uint8_t>(frame.color_primaries), static_cast<uint8_t>(frame.color_trc),
                  kBt601Matrix, ColourTags::Range::Full};
  if ((layoutOf(frame).flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0) return tags;
  const bool hasMatrix = frame.colorspace != AVCOL_SPC_UNSPECIFIED;
  tags.matrix = hasMatrix ? static_cast<uint8_t>(matrixToShow(frame.colorspace, size)) : kUnspecified;
  if (frame.color_range != AVCOL_RANGE_JPEG) tags.range = ColourTags::Range::Limited;
  return tags;
}

// Along an axis that swscale resamples, it centres the chroma. In H.273's numbers, the low bit means centred
// across, and the others give the row.
uint8_t chromaLocationOf(const AVFrame& frame) {
  const int stated = std::max(frame.chroma_location - AVCHROMA_LOC_LEFT, 0);
  const AVPixFmtDescriptor& layout = layoutOf(frame);
  return static_cast<uint8_t>((layout.log2_chroma_w == 1 ? stated & 1 : 1) |
                              (layout.log2_chroma_h == 1 ? stated & ~1 : 0));
}

template <typename T>
const T* frameSideData(const AVFrame& frame, AVFrameSideDataType type) {
  const AVFrameSideData* data = av_frame_get_side_data(&frame, type);
  return data != nullptr && data->size >= sizeof(T) ? reinterpret_cast<const T*>(data->data) : nullptr;
}

uint16_t wholeLuminance(double luminance) {
  return static_cast<uint16_t>(std::clamp<double>(luminance, 0, UINT16_MAX));
}

PictureFormat formatOf(const AVFrame& frame) {
  const Size size = {static_cast<uint32_t>(frame.width), static_cast<uint32_t>(frame.height)};
  checkPictureSize(size);
  // Rows are padded to multiples of 64 bytes, for swscale's vector code.
  return {.codedSize = {static_cast<uint32_t>(roundUp(size.width, kScalerSlack)),
                        static_cast<uint32_t>(roundUp(size.height, 16))},
          .croppedSize = size,
          .sampling = layoutOf(frame).comp[0].depth > 8 ? kP010 : kNv12,
          .colour = colourTagsOf(frame, size),
          .pixelAspect = pixelAspectOf(frame.sample_aspect_ratio),
          .chromaLocation = chromaLocationOf(frame)};
}

}  // namespace

void FrameUploader::prepareFor(const AVFrame& frame, const PictureFormat& format) {
  const std::array<int, 4> input = {frame.width, frame.height, frame.format, frame.color_range};
  if (scaler_ && input == scalerInput_) return;
  // swscale's copy to P010 drops the last chroma sample of an odd width. FFmpeg pads its frames, so there is
  // one more luma sample to read.
  const bool isDeep = format.sampling == kP010;
  const int width = frame.width + (isDeep && layoutOf(frame).log2_chroma_w == 1 ? frame.width % 2 : 0);
  scaler_.reset(sws_getContext(width, frame.height, static_cast<AVPixelFormat>(frame.format), width,
                               frame.height, isDeep ? AV_PIX_FMT_P010LE : AV_PIX_FMT_NV12, SWS_BILINEAR,
                               nullptr, nullptr, nullptr));
  if (!scaler_) fail(PXC_ERROR_UNSUPPORTED, "FFmpeg cannot convert this video's pixels");
  // The range is not converted, since the colour shader is told of it.
  const int isFull = format.colour.range == ColourTags::Range::Full ? 1 : 0;
  const int* matrix = sws_getCoefficients(SWS_CS_ITU601);
  sws_setColorspaceDetails(scaler_.get(), matrix, isFull, matrix, isFull, 0, 1 << 16, 1 << 16);
  converted_.assign(format.totalBytes() + kScalerSlack, 0);
  buffer_ = backend_.allocate(format.totalBytes());
  scalerInput_ = input;
}

// Some decoders attach these only to key frames.
void FrameUploader::notePeaks(const AVFrame& frame) {
  if (const auto* content = frameSideData<AVContentLightMetadata>(frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL))
    contentPeak_ = wholeLuminance(content->MaxCLL);
  const auto* display =
      frameSideData<AVMasteringDisplayMetadata>(frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA);
  if (display != nullptr && display->has_luminance != 0 && display->max_luminance.den > 0)
    masteringPeak_ = wholeLuminance(av_q2d(display->max_luminance));
}

Planes FrameUploader::upload(const AVFrame& frame, const Appearance& appearance) {
  const PictureFormat format = formatOf(frame);
  prepareFor(frame, format);
  const auto stride = static_cast<int>(format.codedSize.width * format.sampling.bytesPerSample());
  const std::array<uint8_t*, 4> planes = {converted_.data(), &converted_[format.lumaBytes()]};
  const std::array<int, 4> strides = {stride, stride};
  check(sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, planes.data(), strides.data()),
        "convert a picture");
  copyMemory(backend_, buffer_->memory(), Memory::host(converted_.data()), format.totalBytes());
  notePeaks(frame);
  Planes uploaded{buffer_, format, appearance};
  // The container's peak may be a MaxCLL, which says more than the mastering display does.
  uint16_t& peak = uploaded.appearance.peakLuminance;
  if (contentPeak_ != 0) peak = contentPeak_;
  if (peak == 0) peak = masteringPeak_;
  return uploaded;
}

}  // namespace pxc::media
