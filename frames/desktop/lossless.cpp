#include "frames/desktop/lossless.h"

#include <bit>
#include <cstring>
#include <numeric>

#include "frames/desktop/cell_grid.h"
#include "frames/desktop/numbering.h"

namespace pxc::frames {
namespace {

constexpr int kQuadWidth = 4;
constexpr int kTileColumns = kCellWidth / kQuadWidth;

using Quad = Numbering<kQuadWidth>::Value;

// Fills little-endian words from their lowest bits.
class WordWriter {
 public:
  void put(uint32_t value, int bits = 32) {
    pending_ |= uint64_t{value} << pendingBits_;
    for (pendingBits_ += bits; pendingBits_ >= 8; pendingBits_ -= 8, pending_ >>= 8)
      bytes_.push_back(static_cast<uint8_t>(pending_));
  }
  void endWord() { put(0, static_cast<int>(-(8 * bytes_.size() + pendingBits_) % 32)); }
  Bytes finish() {
    endWord();
    return std::move(bytes_);
  }

 private:
  Bytes bytes_;
  uint64_t pending_ = 0;
  int pendingBits_ = 0;
};

int bitsFor(uint32_t largest) { return static_cast<int>(std::bit_width(largest)); }

// A tile's quads, numbered in order of first appearance.
struct TileQuads {
  uint32_t first;
  std::array<uint32_t, kTileColumns> changes{};
  std::vector<uint32_t> numbers{};
};

class TileCoder {
 public:
  explicit TileCoder(const Canvas& canvas) : canvas_(canvas) {}

  std::vector<TileQuads> read(Area area) {
    std::vector<TileQuads> tiles;
    for (int y = area.top; y < area.bottom; y += kCellHeight) {
      for (int x = area.left; x < area.right; x += kCellWidth)
        tiles.push_back(readTile(area & Area{x, y, x + kCellWidth, y + kCellHeight}));
    }
    return tiles;
  }

  // Gives the commonest quads the lowest numbers, since a tile's numbers are as wide as its highest.
  Bytes makeDictionary() {
    std::vector<uint32_t> order(uses_.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return uses_[a] > uses_[b]; });
    ranks_.resize(order.size());
    Numbering<1> colours;
    std::vector<uint32_t> pixels;
    for (uint32_t rank = 0; rank < order.size(); ++rank) {
      ranks_[order[rank]] = rank;
      for (const uint32_t colour : quads_.values()[order[rank]]) pixels.push_back(colours.numberOf({colour}));
    }

    WordWriter writer;
    const auto colourCount = static_cast<uint32_t>(colours.values().size());
    writer.put(colourCount);
    writer.put(static_cast<uint32_t>(order.size()));
    for (const auto& [colour] : colours.values()) writer.put(colour, 24);
    writer.endWord();
    for (const uint32_t pixel : pixels) writer.put(pixel, bitsFor(colourCount - 1));
    return writer.finish();
  }

  // Identical neighbouring tiles, as in a flat area, share one record.
  Bytes write(const std::vector<TileQuads>& tiles) const {
    WordWriter index;
    Bytes records;
    Bytes previous;
    for (const TileQuads& tile : tiles) {
      Bytes record = recordOf(tile);
      if (record != previous) append(records, record);
      index.put(static_cast<uint32_t>(tiles.size() + (records.size() - record.size()) / 4));
      previous = std::move(record);
    }
    Bytes bytes = index.finish();
    append(bytes, records);
    return bytes;
  }

 private:
  // Past the edge, the last pixel is repeated.
  Quad quadAt(int x, int y, int right) const {
    const uint32_t* pixels = canvas_.at(x, y);
    if (x + kQuadWidth <= right) return {pixels[0], pixels[1], pixels[2], pixels[3]};
    const int last = right - 1 - x;
    return {pixels[0], pixels[std::min(1, last)], pixels[std::min(2, last)], pixels[last]};
  }

  uint32_t use(const Quad& quad) {
    const uint32_t number = quads_.numberOf(quad);
    uses_.resize(quads_.values().size());
    ++uses_[number];
    return number;
  }

  // Returns the top row's majority quad, if there is one, by the Boyer-Moore vote.
  Quad backgroundOf(Area tile) const {
    Quad background{};
    int lead = 0;
    for (int x = tile.left; x < tile.right; x += kQuadWidth) {
      const Quad quad = quadAt(x, tile.top, tile.right);
      if (lead == 0) background = quad;
      lead += quad == background ? 1 : -1;
    }
    return background;
  }

  TileQuads readTile(Area area) {
    const Quad background = backgroundOf(area);
    TileQuads tile{use(background)};
    for (int x = area.left, column = 0; x < area.right; x += kQuadWidth, ++column) {
      Quad above = background;
      for (int y = area.top; y < area.bottom; ++y) {
        const Quad quad = quadAt(x, y, area.right);
        if (std::memcmp(&quad, &above, sizeof quad) == 0) continue;
        above = quad;
        tile.changes[column] |= 1U << (y - area.top);
        tile.numbers.push_back(use(quad));
      }
    }
    return tile;
  }

  Bytes recordOf(const TileQuads& tile) const {
    uint32_t highest = 0;
    for (const uint32_t number : tile.numbers) highest = std::max(highest, ranks_[number]);
    WordWriter writer;
    for (const uint32_t changes : tile.changes) writer.put(changes != 0 ? 1 : 0, 1);
    writer.put(bitsFor(highest), 16);
    writer.put(ranks_[tile.first]);
    for (const uint32_t changes : tile.changes) {
      if (changes != 0) writer.put(changes);
    }
    for (const uint32_t number : tile.numbers) writer.put(ranks_[number], bitsFor(highest));
    return writer.finish();
  }

  const Canvas& canvas_;
  Numbering<kQuadWidth> quads_;
  std::vector<uint32_t> uses_;
  std::vector<uint32_t> ranks_;
};

}  // namespace

Bytes encodeRaw(const Canvas& canvas, Area area) {
  Bytes bytes(roundUp(uint64_t{3} * area.pixelCount(), 4));
  uint8_t* next = bytes.data();
  for (int y = area.top; y < area.bottom; ++y) {
    for (const uint32_t pixel : std::span(canvas.at(area.left, y), area.width())) {
      for (const int shift : {0, 8, 16}) *next++ = static_cast<uint8_t>(pixel >> shift);
    }
  }
  return bytes;
}

CodedTiles encodeTiles(const Canvas& canvas, std::span<const Area> areas) {
  if (areas.empty()) return {};
  TileCoder coder(canvas);
  std::vector<std::vector<TileQuads>> tilesOfAreas;
  for (const Area area : areas) tilesOfAreas.push_back(coder.read(area));
  CodedTiles coded{coder.makeDictionary()};
  for (const std::vector<TileQuads>& tiles : tilesOfAreas) coded.areas.push_back(coder.write(tiles));
  return coded;
}

}  // namespace pxc::frames
