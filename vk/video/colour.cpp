#include "vk/video/colour.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "shaders/video_colour.h"
#include "vk/display/gamut.h"

namespace pxc::vk {
namespace {

// Kr and Kb of ITU-T H.273: the weights of red and blue in luma.
struct LumaCoefficients {
  float red;
  float blue;
};

// How the shader takes R'G'B' to linear light, if it has to.
enum class Light : uint32_t { Unchanged, Gamma, Pq, Hlg };

struct LightParameters {
  float peakLuminance;
  float gamma;  // the display's for SDR, and the system gamma for HLG
};

// This must match the push constants of shaders/video/video_colour.comp.
struct ColourPush {
  Size size;
  Point cropCorner;
  uint32_t codedWidth;
  uint32_t chromaStart;  // in pairs of samples from the start of the binding
  uint32_t orientation;
  uint32_t fullRange;
  LumaCoefficients coefficients;
  LightParameters light;
};
constexpr Size kColourGroup = {16, 8};

LumaCoefficients lumaCoefficientsOf(uint8_t matrix) {
  if (matrix == kBt709Matrix) return {0.2126F, 0.0722F};
  if (matrix == kBt2020Matrix || matrix == kBt2020ConstantMatrix) return {0.2627F, 0.0593F};
  if (matrix == kFccMatrix) return {0.30F, 0.11F};
  if (matrix == kSmpte240Matrix) return {0.212F, 0.087F};
  return {0.299F, 0.114F};
}

// Returns where the first chroma sample lies, in halves of a luma sample.
Point chromaSiteOf(uint8_t location) {
  constexpr std::array<Point, 6> kSites = {{{0, 1}, {1, 1}, {0, 0}, {1, 0}, {0, 2}, {1, 2}}};
  return kSites.at(location < kSites.size() ? location : 0);
}

LightParameters lightParametersOf(uint8_t transfer, uint16_t statedPeak) {
  constexpr float kNominalPeak = 1000;
  const float peak = statedPeak != 0 ? static_cast<float>(statedPeak) : kNominalPeak;
  if (transfer == kPqTransfer) return {std::min(peak, 10000.0F), 0};
  if (transfer == kHlgTransfer) {
    // BT.2100 gives this system gamma for displays of 400 to 2,000 cd/m2.
    const float display = std::clamp(peak, 400.0F, 2000.0F);
    return {display, 1.2F + 0.42F * std::log10(display / kNominalPeak)};
  }
  return {0, transfer == kSrgbTransfer || transfer == kGamma22Transfer ? 2.2F : 2.4F};
}

std::vector<uint32_t> constantsFor(const PictureFormat& format, const ColourTags& tags) {
  const std::optional<Matrix3> gamut = matrixToBt709(tags.primaries);
  Light light = gamut ? Light::Gamma : Light::Unchanged;
  if (isHdrTransfer(tags.transfer)) light = tags.transfer == kPqTransfer ? Light::Pq : Light::Hlg;
  const Point site = chromaSiteOf(format.chromaLocation);
  std::vector<uint32_t> constants = {format.sampling == kP010 ? 1U : 0U,
                                     tags.matrix == kYCgCoMatrix ? 1U : 0U, static_cast<uint32_t>(light),
                                     site.x, site.y};
  if (!gamut) return constants;
  for (const Vector3& row : *gamut) {
    for (const double weight : row) constants.push_back(std::bit_cast<uint32_t>(static_cast<float>(weight)));
  }
  return constants;
}

}  // namespace

VideoColour::VideoColour(const pxc_vulkan_device& device) : device_(device), commands_(device_) {
  // Most video needs only this one, so its first picture is not kept waiting.
  pipelineFor(constantsFor({.sampling = kNv12}, {}));
}

const Pipeline& VideoColour::pipelineFor(const std::vector<uint32_t>& constants) {
  return pipelines_.try_emplace(constants, device_, kVideoColourSpirv, Bindings{2, true}, constants)
      .first->second;
}

pxc_vulkan_picture VideoColour::convert(const Planes& planes) {
  const PictureFormat& format = planes.format;
  if (format.sampling != kNv12 && format.sampling != kP010)
    fail(PXC_ERROR_UNSUPPORTED, "the colour shader takes only 8-bit and 10-bit 4:2:0 pictures");
  const Picture picture = planes.picture();
  const ColourTags tags = planes.appearance.tagsOf(format);
  // The largest 10-bit picture's luma alone fills the smallest range that a binding may be limited to.
  const uint64_t lumaBytes = format.lumaBytes();
  const uint64_t chromaLead =
      lumaBytes % std::max<uint64_t>(device_.limits().minStorageBufferOffsetAlignment, 4);
  const Range luma = {planes.buffer->memory(), lumaBytes};
  const Range chroma = {luma.memory + (lumaBytes - chromaLead), format.totalBytes() - lumaBytes + chromaLead};
  const ColourPush push{picture.size,
                        format.cropOrigin,
                        format.codedSize.width,
                        static_cast<uint32_t>(chromaLead) / (2 * format.sampling.bytesPerSample()),
                        picture.orientation,
                        tags.range == ColourTags::Range::Full ? 1U : 0U,
                        lumaCoefficientsOf(tags.matrix),
                        lightParametersOf(tags.transfer, planes.appearance.peakLuminance)};
  const Pipeline& pipeline = pipelineFor(constantsFor(format, tags));
  if (!image_ || image_->size() != picture.uprightSize())
    image_ = std::make_unique<Image>(device_, picture.uprightSize());
  commands_.begin();
  commands_.changeLayout(image_->handle(), VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
  commands_.stage("video-colour");
  commands_.dispatch({pipeline,
                      {luma, chroma},
                      viewOf(&push, sizeof push),
                      groupsFor(picture.size, kColourGroup),
                      image_->view()});
  commands_.submitAndWait();
  return image_->asPicture();
}

}  // namespace pxc::vk
