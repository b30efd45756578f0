// A desktop's pixels in host memory, each as 0xRRGGBB.
#pragma once

#include <span>

#include "frames/desktop/area.h"

namespace pxc::frames {

// A caller's pixels, of four bytes each.
struct PixelView {
  const uint8_t* pixels;
  Size size;
  size_t stride;
  bool redFirst = false;
};

class Canvas {
 public:
  Canvas() = default;
  explicit Canvas(Size size) : size_(size), pixels_(size_t{size.width} * size.height) {}

  Size size() const { return size_; }
  Area bounds() const { return Area::of(size_); }
  const uint32_t* at(int x, int y) const { return &pixels_[size_t{size_.width} * y + x]; }

  // Every area must be within bounds.
  void take(Area area, const PixelView& from);
  // Copies from the pixels at offset `away` in `from`, which may be this canvas.
  void copy(Area area, const Canvas& from, Offset away = {});
  bool matches(Area area, const Canvas& other, Offset away = {}) const;
  // Returns the bounding box of the pixels in the area that differ between the two canvases.
  Area difference(Area area, const Canvas& other) const;

 private:
  uint32_t* place(int x, int y) { return &pixels_[size_t{size_.width} * y + x]; }

  Size size_;
  std::vector<uint32_t> pixels_;
};

}  // namespace pxc::frames
