#include "frames/desktop/canvas.h"

#include <endian.h>

#include <cstring>

namespace pxc::frames {

void Canvas::take(Area area, const PixelView& from) {
  for (int y = area.top; y < area.bottom; ++y) {
    const std::span row(place(area.left, y), area.width());
    std::memcpy(row.data(), from.pixels + y * from.stride + size_t{4} * area.left, row.size_bytes());
    if (from.redFirst) {
      for (uint32_t& pixel : row) pixel = be32toh(pixel) >> 8;
    } else {
      for (uint32_t& pixel : row) pixel = le32toh(pixel) & 0xffffff;
    }
  }
}

void Canvas::copy(Area area, const Canvas& from, Offset away) {
  for (int i = 0; i < area.height(); ++i) {
    const int y = away.y >= 0 ? area.top + i : area.bottom - 1 - i;
    std::memmove(place(area.left, y), from.at(area.left + away.x, y + away.y), size_t{4} * area.width());
  }
}

bool Canvas::matches(Area area, const Canvas& other, Offset away) const {
  for (int y = area.top; y < area.bottom; ++y) {
    if (std::memcmp(at(area.left, y), other.at(area.left + away.x, y + away.y), size_t{4} * area.width()) !=
        0)
      return false;
  }
  return true;
}

Area Canvas::difference(Area area, const Canvas& other) const {
  const auto isSame = [&](int left, int top, int right, int bottom) {
    return matches({left, top, right, bottom}, other);
  };
  auto& [left, top, right, bottom] = area;
  while (!area.empty() && isSame(left, top, right, top + 1)) ++top;
  if (area.empty()) return {};
  while (isSame(left, bottom - 1, right, bottom)) --bottom;
  while (isSame(left, top, left + 1, bottom)) ++left;
  while (isSame(right - 1, top, right, bottom)) --right;
  return area;
}

}  // namespace pxc::frames
