#include "vk/display/compositor.h"

#include <algorithm>

#include "shaders/overlay_blend.h"
#include "vk/picture_reader.h"

namespace pxc::vk {
namespace {

// This must match the push constants of shaders/display/overlay_blend.comp.
struct OverlayPush {
  Point origin;
  Size size;
};
constexpr Size kOverlayGroup = {16, 8};

bool isEmpty(Size size) { return size.width == 0 || size.height == 0; }

}  // namespace

Compositor::Compositor(const Device& device, Sharing sharing, Filter filter)
    : device_(device),
      sharing_(sharing),
      commands_(device),
      scaler_(device, filter),
      overlayPixels_(device, Placement::Host) {}

void Compositor::take(const pxc_vulkan_picture& picture, Size shownSize) {
  if (isEmpty(shownSize)) fail(PXC_ERROR_ARGUMENT, "the picture's shown size is empty");
  // A failure must not leave an image that was never filled.
  std::unique_ptr<Image> kept = std::move(picture_);
  commands_.begin();
  recordImageCopy(device_, commands_, picture, kept);
  commands_.submitAndWait();
  picture_ = std::move(kept);
  shownSize_ = shownSize;
}

void Compositor::setOverlay(const Overlay& overlay) {
  const auto& [origin, size, pixels] = overlay;
  if (pixels.size() != uint64_t{4} * size.width * size.height)
    fail(PXC_ERROR_ARGUMENT, "an overlay of {}x{} cannot have {} bytes", size.width, size.height,
         pixels.size());
  std::unique_ptr<Image> image = std::move(overlay_);
  if (isEmpty(size)) return;
  if (!image || image->size() != size) image = std::make_unique<Image>(device_, size);
  const DeviceBuffer& staged = overlayPixels_.atLeast(pixels.size());
  std::ranges::copy(pixels, staged.mapped().begin());
  commands_.begin();
  recordUpload(device_, commands_, staged, *image);
  commands_.submitAndWait();
  overlay_ = std::move(image);
  overlayOrigin_ = origin;
}

void Compositor::recordPicture(const Image& target) {
  const Size size = target.size();
  const VkRect2D area = picture_ ? fitted(shownSize_, size) : VkRect2D{};
  if (Size{area.extent.width, area.extent.height} != size) {
    commands_.stage("clear");
    commands_.clear(target.handle(), {{0, 0, 0, 1}});
  }
  if (picture_) scaler_.record(commands_, *picture_, target, area);
}

void Compositor::recordOverlay(const Image& target) {
  const Size room = target.size();
  if (!overlay_ || overlayOrigin_.x >= room.width || overlayOrigin_.y >= room.height) return;
  if (!blend_)
    blend_.emplace(device_, kOverlayBlendSpirv, Bindings{.buffers = 0, .image = true, .sourceImage = true});
  const OverlayPush push{overlayOrigin_,
                         {std::min(overlay_->size().width, room.width - overlayOrigin_.x),
                          std::min(overlay_->size().height, room.height - overlayOrigin_.y)}};
  commands_.stage("overlay");
  commands_.dispatch({.pipeline = *blend_,
                      .buffers = {},
                      .push = viewOf(&push, sizeof push),
                      .groups = groupsFor(push.size, kOverlayGroup),
                      .image = target.view(),
                      .sourceImage = overlay_->view()});
}

const Image& Compositor::draw(Size output, TimelinePoint after, TimelinePoint done) {
  if (isEmpty(output)) fail(PXC_ERROR_ARGUMENT, "the output size is empty");
  if (std::max(output.width, output.height) > kMaxShownSide) {
    fail(PXC_ERROR_LIMIT, "the output is {}x{}, past the limit of {} a side", output.width, output.height,
         kMaxShownSide);
  }
  // The caller may be using the old image until `after`, so that is destroyed last.
  std::unique_ptr<Image> replacement;
  if (!output_ || output_->size() != output) replacement = std::make_unique<Image>(device_, output, sharing_);
  const Image& target = replacement ? *replacement : *output_;
  const bool isShared = sharing_ != Sharing::None;

  commands_.begin();
  if (isShared && !replacement) {
    commands_.acquireFromExternal(target.handle());
  } else {
    commands_.changeLayout(target.handle(), VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
  }
  recordPicture(target);
  recordOverlay(target);
  if (isShared) commands_.releaseToExternal(target.handle());
  commands_.submit(after, done);
  commands_.wait();
  if (replacement) output_ = std::move(replacement);
  return *output_;
}

}  // namespace pxc::vk
