// Makes the image that a player shows: the picture, scaled, with an overlay on top. It needs only a compute
// queue.
#pragma once

#include "vk/display/scaler.h"

namespace pxc::vk {

// A rectangle in output pixels, with four bytes a pixel and no gaps between rows. It may be empty.
struct Overlay {
  Point origin{};
  Size size{};
  ByteView premultipliedRgba{};
};

// Each call's work has finished when it returns.
class Compositor : public NonCopyable {
 public:
  explicit Compositor(const Device& device, Sharing sharing = Sharing::None)
      : Compositor(device, sharing, defaultFilter(device)) {}
  Compositor(const Device& device, Sharing sharing, Filter filter);

  const Device& device() const { return device_; }
  Sharing sharing() const { return sharing_; }

  // Keeps a copy of the picture, so that the next can be decoded ahead.
  void take(const pxc_vulkan_picture& picture, Size shownSize);
  void forget() { picture_.reset(); }
  // Keeps a copy until the next call. What lies outside the output is not drawn.
  void setOverlay(const Overlay& overlay);
  // Draws black, the picture fitted to the output, and the overlay. The image is RGBA8 in the general layout,
  // and is replaced only when the size changes. The device waits for `after` first, and signals `done` last.
  // A shared image is left released to VK_QUEUE_FAMILY_EXTERNAL.
  const Image& draw(Size output, TimelinePoint after = {}, TimelinePoint done = {});

 private:
  void recordPicture(const Image& target);
  void recordOverlay(const Image& target);

  const Device& device_;
  Sharing sharing_;
  Commands commands_;
  Scaler scaler_;
  std::optional<Pipeline> blend_;
  std::unique_ptr<Image> picture_;
  Size shownSize_{};
  GrowingBuffer overlayPixels_;
  std::unique_ptr<Image> overlay_;
  Point overlayOrigin_{};
  std::unique_ptr<Image> output_;
};

}  // namespace pxc::vk
