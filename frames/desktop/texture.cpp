#include "frames/desktop/texture.h"

#include <bitset>

namespace pxc::frames {
namespace {

constexpr int kSampledRows = 4;
constexpr int kColourHashBits = 11;
// Dithering and bitmap fonts have no more colours than this, however detailed they are.
constexpr int kFewColours = 12;
// The largest soft step, as the sum of the three channels' differences.
constexpr int kSoftStep = 48;

int stepBetween(uint32_t a, uint32_t b) {
  const auto difference = [&](int shift) {
    return std::abs(static_cast<int>(a >> shift & 255) - static_cast<int>(b >> shift & 255));
  };
  return difference(0) + difference(8) + difference(16);
}

}  // namespace

Texture Texture::of(const Canvas& canvas, Area area) {
  Texture texture;
  std::bitset<1 << kColourHashBits> seen;
  const int rowStep = std::max(1, area.height() / kSampledRows);
  for (int y = area.top + rowStep / 2; y < area.bottom; y += rowStep) {
    uint32_t previous = *canvas.at(area.left, y);
    for (const uint32_t pixel : std::span(canvas.at(area.left, y), area.width())) {
      const int step = stepBetween(pixel, std::exchange(previous, pixel));
      texture.same += step == 0 ? 1 : 0;
      texture.hard += step > kSoftStep ? 1 : 0;
      ++texture.soft;
      seen[pixel * 0x9e3779b1U >> (32 - kColourHashBits)] = true;
    }
  }
  texture.soft -= texture.same + texture.hard;
  texture.colours = static_cast<int>(seen.count());
  return texture;
}

// Anti-aliased text has many colours too, but on a plain background and with hard edges.
bool Texture::isPhotograph() const {
  return colours > kFewColours && (5 * same < samples() || (soft > 3 * hard && 8 * soft > samples()));
}

}  // namespace pxc::frames
