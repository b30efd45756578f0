#include "tests/oracles/surface.h"

#include <stb/stb_easy_font.h>

#include <algorithm>
#include <array>
#include <random>

namespace pxc::reference {
namespace {

constexpr uint32_t kPaper = 0x1e1e24;
constexpr std::array<uint32_t, 4> kInks = {0xd8d8d8, 0x6cb6ff, 0xf69d50, 0x8ddb8c};

// How much of each pixel the character covers, out of 255.
using Glyph = std::array<std::array<float, kCharacterSize.width>, kCharacterSize.height>;

Glyph glyphOf(char character) {
  struct Vertex {
    float x, y, z;
    uint32_t colour;
  };
  std::array<std::array<Vertex, 4>, 32> strokes{};
  std::array<char, 2> text = {character};
  const int count = stb_easy_font_print(0, 0, text.data(), nullptr, strokes.data(), sizeof strokes);
  const auto overlap = [](size_t pixel, float from, float to) {
    const auto edge = static_cast<float>(pixel);
    return std::max(0.0F, std::min(edge + 1, to) - std::max(edge, from));
  };
  // These scales put the strokes' edges inside pixels.
  constexpr float kWider = 1.3F;
  constexpr float kTaller = 1.6F;
  Glyph glyph{};
  for (const auto& corners : std::span(strokes).first(count)) {
    for (size_t y = 0; y < glyph.size(); ++y) {
      for (size_t x = 0; x < glyph[y].size(); ++x) {
        glyph[y][x] += 255 * overlap(x, kWider * corners[0].x, kWider * corners[2].x) *
                       overlap(y, kTaller * corners[0].y, kTaller * corners[2].y);
      }
    }
  }
  return glyph;
}

uint32_t inkOnPaper(uint32_t ink, float coverage) {
  const uint32_t share = std::min(static_cast<uint32_t>(coverage), 255U);
  uint32_t colour = 0;
  for (const int shift : {0, 8, 16})
    colour |= ((ink >> shift & 255) * share + (kPaper >> shift & 255) * (255 - share)) / 255 << shift;
  return colour;
}

Surface characterOf(char character, uint32_t ink) {
  const Glyph glyph = glyphOf(character);
  Surface cell(kCharacterSize);
  for (size_t y = 0; y < glyph.size(); ++y) {
    for (size_t x = 0; x < glyph[y].size(); ++x) cell.at(x, y) = inkOnPaper(ink, glyph[y][x]);
  }
  return cell;
}

}  // namespace

Surface::Surface(const Rgb& image) : Surface(image.size) {
  for (size_t i = 0; i < pixels.size(); ++i)
    pixels[i] = static_cast<uint32_t>(readBigEndian({&image.pixels[3 * i], 3}));
}

Bytes Surface::rgb() const {
  Bytes bytes(3 * pixels.size());
  for (size_t i = 0; i < bytes.size(); ++i)
    bytes[i] = static_cast<uint8_t>(pixels[i / 3] >> (16 - 8 * (i % 3)));
  return bytes;
}

Surface Surface::part(Point corner, Size sides) const {
  Surface cut(sides);
  for (size_t y = 0; y < sides.height; ++y)
    std::copy_n(&pixels[(corner.y + y) * size.width + corner.x], sides.width, &cut.at(0, y));
  return cut;
}

pxc_rectangle Surface::paste(Point corner, const Surface& other) {
  const Size sides = {std::min(other.size.width, size.width - corner.x),
                      std::min(other.size.height, size.height - corner.y)};
  for (size_t y = 0; y < sides.height; ++y)
    std::copy_n(&other.pixels[y * other.size.width], sides.width, &at(corner.x, corner.y + y));
  return {static_cast<int32_t>(corner.x), static_cast<int32_t>(corner.y), sides.width, sides.height};
}

Surface textScreen(Size size, uint64_t firstLine) {
  constexpr size_t kCharacters = '~' - ' ';
  std::vector<Surface> font;
  for (const uint32_t ink : kInks) {
    for (char character = '!'; character <= '~'; ++character) font.push_back(characterOf(character, ink));
  }
  Surface screen(size, kPaper);
  for (uint32_t y = 0; y < size.height; y += kCharacterSize.height) {
    std::mt19937_64 random(firstLine + y / kCharacterSize.height);
    size_t ink = 0;
    for (uint32_t x = 0; x < size.width; x += kCharacterSize.width) {
      if (random() % 6 == 0) {
        ink = random() % kInks.size();
      } else {
        screen.paste({x, y}, font[ink * kCharacters + random() % kCharacters]);
      }
    }
  }
  return screen;
}

Surface videoFrame(Size size, uint32_t number) {
  Rgb image = photograph(size, 3 * number);
  const Bytes grain = randomBytes(image.pixels.size() / 3, number);
  for (size_t i = 0; i < image.pixels.size(); ++i)
    image.pixels[i] = static_cast<uint8_t>(std::min(image.pixels[i] + grain[i / 3] % 6, 255));
  return Surface(image);
}

Surface noise(Size size, uint64_t seed) {
  return Surface(Rgb{size, randomBytes(size_t{3} * size.width * size.height, seed)});
}

}  // namespace pxc::reference
