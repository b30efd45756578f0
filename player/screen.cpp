#include "player/screen.h"

#include <cstring>

#include "base/c_boundary.h"
#include "player/text/blend.h"

namespace pxc::player {
namespace {

constexpr uint32_t kMaxViewSide = 16384;
constexpr size_t kMaxCaptionSize = 4096;

std::string_view captionOf(const pxc_player_view& view) {
  if (view.caption == nullptr) return {};
  if (strnlen(view.caption, kMaxCaptionSize + 1) > kMaxCaptionSize)
    fail(PXC_ERROR_LIMIT, "a caption is limited to {} bytes", kMaxCaptionSize);
  return view.caption;
}

}  // namespace

Screen::Screen(const vk::Device& device, bool isForOpenGl, Size declaredSize)
    : device_(device), isForOpenGl_(isForOpenGl), pictureSize_(declaredSize) {
  if (isForOpenGl) texture_.emplace();
}

vk::Compositor& Screen::compositor() {
  if (!compositor_) compositor_.emplace(device_, isForOpenGl_ ? vk::Sharing::OpaqueFd : vk::Sharing::None);
  return *compositor_;
}

void Screen::show(const Frame& frame) {
  frame_ = frame;
  pictureSize_ = frame.shownSize;
  isKept_ = false;
  needsDrawing_ = true;
  ++shownCount_;
}

void Screen::keepPicture() {
  if (!isKept_) compositor().take(frame_->picture, frame_->shownSize);
  isKept_ = true;
}

void Screen::forgetPicture() {
  frame_.reset();
  isKept_ = needsDrawing_ = true;
  if (compositor_) compositor_->forget();
}

void Screen::setSubtitles(std::unique_ptr<Subtitles> subtitles) {
  subtitles_ = std::move(subtitles);
  overlayArea_.reset();
  needsDrawing_ = true;
}

void Screen::moveSubtitlesTo(int64_t time) {
  if (subtitles_ && subtitles_->moveTo(time)) needsDrawing_ = true;
}

Size Screen::prepare(const pxc_player_view& view) {
  if ((view.width == 0) != (view.height == 0))
    fail(PXC_ERROR_ARGUMENT, "give both a width and a height, or neither");
  const Size size = view.width > 0 ? Size{view.width, view.height} : pictureSize_;
  const uint32_t maxSide = std::min(kMaxViewSide, device_.limits().maxImageDimension2D);
  if (std::max(size.width, size.height) > maxSide)
    fail(PXC_ERROR_LIMIT, "a view is limited to {} pixels a side on this device", maxSide);
  const std::string_view caption = captionOf(view);
  keepPicture();

  const VkRect2D fit = vk::fitted(pictureSize_, size);
  const Point origin = {static_cast<uint32_t>(fit.offset.x), static_cast<uint32_t>(fit.offset.y)};
  const Size area = {fit.extent.width, fit.extent.height};
  if (subtitles_ && subtitles_->render(pictureSize_, area)) overlayArea_.reset();
  if (caption_.render(caption, area)) overlayArea_.reset();
  if (overlayArea_ != std::pair(origin, area)) {
    const BlendedText text = blend({subtitles_ ? subtitles_->images() : nullptr, caption_.images()});
    compositor().setOverlay(
        {{origin.x + text.origin.x, origin.y + text.origin.y}, text.size, text.premultipliedRgba});
    overlayArea_ = {origin, area};
  }
  needsDrawing_ = false;
  return size;
}

pxc_player_image Screen::drawImage(const pxc_player_view& view) {
  if (isForOpenGl_) fail(PXC_ERROR_STATE, "the player was started with PXC_PLAYER_OPENGL");
  const bool hasTimelines = hasFlag(device_.handles().flags, PXC_VULKAN_TIMELINE_SEMAPHORES);
  if (view.wait_semaphore != VK_NULL_HANDLE && !hasTimelines)
    fail(PXC_ERROR_ARGUMENT, "a semaphore needs a device with PXC_VULKAN_TIMELINE_SEMAPHORES");
  const Size size = prepare(view);
  if (hasTimelines && !drawn_) drawn_ = vk::makeTimeline(device_);
  const vk::TimelinePoint done = {drawn_.get(), drawn_ ? ++drawCount_ : 0};
  const pxc_vulkan_picture picture =
      compositor().draw(size, {view.wait_semaphore, view.wait_value}, done).asPicture();
  return {0,          picture.image, picture.format, picture.layout,
          size.width, size.height,   done.semaphore, done.value};
}

pxc_player_texture Screen::drawTexture(const pxc_player_view& view) {
  if (!isForOpenGl_) fail(PXC_ERROR_STATE, "the player was started without PXC_PLAYER_OPENGL");
  if (view.wait_semaphore != VK_NULL_HANDLE)
    fail(PXC_ERROR_ARGUMENT, "a semaphore is only for pxc_player_draw_vulkan");
  const Size size = prepare(view);
  return {0, texture_->draw(compositor(), size), size.width, size.height};
}

}  // namespace pxc::player
