// Rectangle arithmetic for desktops.
#pragma once

#include <algorithm>

#include "codec/picture.h"

namespace pxc::frames {

struct Offset {
  int x = 0;
  int y = 0;

  Offset operator-() const { return {-x, -y}; }
  bool operator==(const Offset&) const = default;
};

// The right and bottom edges are exclusive.
struct Area {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;

  static Area of(Size size) { return {0, 0, static_cast<int>(size.width), static_cast<int>(size.height)}; }

  int width() const { return right - left; }
  int height() const { return bottom - top; }
  Size size() const { return {static_cast<uint32_t>(width()), static_cast<uint32_t>(height())}; }
  Point corner() const { return {static_cast<uint32_t>(left), static_cast<uint32_t>(top)}; }
  bool empty() const { return right <= left || bottom <= top; }
  int pixelCount() const { return empty() ? 0 : width() * height(); }
  bool contains(Area other) const { return other.empty() || (*this & other) == other; }

  Area operator+(Offset by) const { return {left + by.x, top + by.y, right + by.x, bottom + by.y}; }
  Area operator&(Area other) const {
    return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
            std::min(bottom, other.bottom)};
  }
  // Returns the bounding box of both areas.
  Area operator|(Area other) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
            std::max(bottom, other.bottom)};
  }
  bool operator==(const Area&) const = default;
};

}  // namespace pxc::frames
