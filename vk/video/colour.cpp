#include "vk/video/colour.h"

#include "shaders/video_colour.h"

namespace pxc::vk {
namespace {

// Kr and Kb of ITU-T H.273: the weights of red and blue in luma.
struct LumaCoefficients {
  float red;
  float blue;
};

// This must match the push constants of shaders/video/video_colour.comp.
struct ColourPush {
  Size size;
  Point cropCorner;
  Size codedSize;
  uint32_t orientation;
  uint32_t fullRange;
  LumaCoefficients coefficients;
};
constexpr Size kColourGroup = {16, 8};

LumaCoefficients lumaCoefficientsOf(Colour colour) {
  if (colour == Colour::Bt709 || colour == Colour::Bt709Full) return {0.2126F, 0.0722F};
  if (colour == Colour::Bt2020 || colour == Colour::Bt2020Full) return {0.2627F, 0.0593F};
  return {0.299F, 0.114F};
}

}  // namespace

VideoColour::VideoColour(const pxc_vulkan_device& device)
    : device_(device), commands_(device_), stage_(device_, kVideoColourSpirv, {1, true}) {}

pxc_vulkan_picture VideoColour::convert(const Planes& planes) {
  if (planes.format.sampling != kNv12)
    fail(PXC_ERROR_UNSUPPORTED, "the colour shader takes only 8-bit 4:2:0 pictures");
  const Picture picture = planes.picture();
  const ColourPush push{picture.size,
                        planes.format.cropOrigin,
                        planes.format.codedSize,
                        picture.orientation,
                        isFullRange(picture.colour) ? 1U : 0U,
                        lumaCoefficientsOf(picture.colour)};
  if (!image_ || image_->size() != picture.uprightSize())
    image_ = std::make_unique<Image>(device_, picture.uprightSize());
  commands_.begin();
  commands_.changeLayout(image_->handle(), VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
  commands_.stage("video-colour");
  commands_.dispatch({stage_,
                      {{planes.buffer->memory(), planes.format.totalBytes()}},
                      viewOf(&push, sizeof push),
                      groupsFor(picture.size, kColourGroup),
                      image_->view()});
  commands_.submitAndWait();
  return image_->asPicture();
}

}  // namespace pxc::vk
