#include "player/text/blend.h"

#include <algorithm>
#include <array>
#include <climits>

namespace pxc::player {
namespace {

void blendMask(const ASS_Image& mask, BlendedText& onto) {
  // The colour's last byte is its transparency.
  const std::array<uint32_t, 4> colour = {mask.color >> 24, (mask.color >> 16) & 255, (mask.color >> 8) & 255,
                                          255};
  const uint32_t opacity = 255 - (mask.color & 255);
  constexpr uint32_t kOpaque = 255 * 255;
  for (int y = 0; y < mask.h; ++y) {
    const uint8_t* coverage = mask.bitmap + ptrdiff_t{y} * mask.stride;
    const size_t row = mask.dst_y + y - onto.origin.y;
    uint8_t* pixel = &onto.premultipliedRgba[4 * (row * onto.size.width + mask.dst_x - onto.origin.x)];
    for (int x = 0; x < mask.w; ++x, pixel += 4) {
      const uint32_t alpha = coverage[x] * opacity;
      for (size_t i = 0; alpha > 0 && i < 4; ++i)
        pixel[i] =
            static_cast<uint8_t>((colour[i] * alpha + pixel[i] * (kOpaque - alpha) + kOpaque / 2) / kOpaque);
    }
  }
}

}  // namespace

BlendedText blend(std::initializer_list<const ASS_Image*> lists) {
  std::vector<const ASS_Image*> masks;
  int left = INT_MAX;
  int top = INT_MAX;
  int right = 0;
  int bottom = 0;
  for (const ASS_Image* mask : lists) {
    for (; mask != nullptr; mask = mask->next) {
      if (mask->w <= 0 || mask->h <= 0) continue;
      masks.push_back(mask);
      left = std::min(left, mask->dst_x);
      top = std::min(top, mask->dst_y);
      right = std::max(right, mask->dst_x + mask->w);
      bottom = std::max(bottom, mask->dst_y + mask->h);
    }
  }
  if (masks.empty()) return {};
  BlendedText text{{static_cast<uint32_t>(left), static_cast<uint32_t>(top)},
                   {static_cast<uint32_t>(right - left), static_cast<uint32_t>(bottom - top)}};
  text.premultipliedRgba.resize(size_t{4} * text.size.width * text.size.height);
  for (const ASS_Image* mask : masks) blendMask(*mask, text);
  return text;
}

}  // namespace pxc::player
