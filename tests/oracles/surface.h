// Desktops in host memory, to send and to compare with.
#pragma once

#include <pixelcrypt/desktop.h>

#include "tests/oracles/reference.h"

namespace pxc::reference {

struct Surface {
  explicit Surface(Size sides, uint32_t colour = 0)
      : size(sides), pixels(size_t{sides.width} * sides.height, colour) {}
  explicit Surface(const Rgb& image);

  uint32_t& at(size_t x, size_t y) { return pixels[y * size.width + x]; }
  pxc_pixels described() const {
    return {sizeof(pxc_pixels), pixels.data(), 0, size.width, size.height, PXC_PIXELS_BGRA};
  }
  Bytes rgb() const;
  Surface part(Point corner, Size sides) const;
  // Returns the damaged rectangle.
  pxc_rectangle paste(Point corner, const Surface& other);

  Size size;
  std::vector<uint32_t> pixels;  // 0xRRGGBB
};

constexpr Size kCharacterSize = {8, 18};

// Returns full lines of anti-aliased, coloured text, in words that never repeat.
Surface textScreen(Size size, uint64_t firstLine = 0);
// A photograph that pans, with new grain in each frame, so that no part is a copy.
Surface videoFrame(Size size, uint32_t number);
Surface noise(Size size, uint64_t seed);

}  // namespace pxc::reference
