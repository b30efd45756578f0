#include "frames/desktop/update_coder.h"

#include <bit>

#include "frames/desktop/lossless.h"

namespace pxc::frames {
namespace {

// Tiles take at most 26 bytes a quad, so this many stay well within the message size limit.
constexpr uint32_t kTilesPerMessage = kMaxUpdateTiles / 4;
// Waking a thread takes as long as encoding this many pixels.
constexpr int kPixelsForAThread = 100000;
// Below this quality, short restart intervals and the standard tables would take much of a JPEG's bytes.
constexpr int kCompactBelow = 50;

JpegLayout layoutFor(int quality) { return quality < kCompactBelow ? JpegLayout{2, 8} : kHalfChroma; }

Rectangle rectangleOf(const Region& region, int quality) {
  const auto [x, y] = region.area.corner();
  return {.x = x,
          .y = y,
          .size = region.area.size(),
          .encoding = region.encoding,
          .jpeg = layoutFor(quality),
          .source = (region.area + region.source).corner()};
}

Bytes encodeRawOrJpeg(const Canvas& canvas, const Region& region, int quality) {
  static_assert(std::endian::native == std::endian::little, "libjpeg takes the pixels as bytes");
  if (region.encoding == Encoding::Raw) return encodeRaw(canvas, region.area);
  if (region.encoding != Encoding::Jpeg) return {};
  const auto* pixels = reinterpret_cast<const uint8_t*>(canvas.at(region.area.left, region.area.top));
  return encodeJpeg({pixels, region.area.size(), size_t{4} * canvas.size().width, PixelOrder::Bgrx}, quality,
                    layoutFor(quality),
                    quality < kCompactBelow ? HuffmanTables::Optimised : HuffmanTables::Standard)
      .payload;
}

}  // namespace

void CodedUpdate::add(Rectangle rectangle, ByteView bytes) {
  rectangle.payloadSize = static_cast<uint32_t>(roundUp(bytes.size(), 4));
  append(payload, bytes);
  payload.resize(roundUp(payload.size(), 4));
  picture.rectangles.push_back(std::move(rectangle));
}

size_t regionsInOneMessage(std::span<const Region> regions) {
  uint32_t tiles = 0;
  uint32_t jpegs = 0;
  for (size_t count = 0; count < regions.size(); ++count) {
    tiles += regions[count].encoding == Encoding::Copy ? 0 : tilesIn(regions[count].area.size());
    jpegs += regions[count].encoding == Encoding::Jpeg ? 1 : 0;
    if (tiles > kTilesPerMessage || jpegs > kMaxUpdateJpegs) return count;
  }
  return regions.size();
}

CodedUpdate encodeUpdate(const Canvas& canvas, std::span<const Region> regions, int quality,
                         Workers& workers) {
  std::vector<Area> tiled;
  int untiledPixels = 0;
  for (const Region& region : regions) {
    if (region.encoding == Encoding::Tiles) tiled.push_back(region.area);
    if (region.encoding == Encoding::Jpeg || region.encoding == Encoding::Raw)
      untiledPixels += region.area.pixelCount();
  }

  CodedTiles tiles;
  std::vector<Bytes> alone(regions.size());
  const Job encode = [&](size_t /*worker*/, size_t number) {
    if (number == 0) {
      tiles = encodeTiles(canvas, tiled);
    } else {
      alone[number - 1] = encodeRawOrJpeg(canvas, regions[number - 1], quality);
    }
  };
  workers.run(std::min<size_t>(maxWorkers(), 1 + untiledPixels / kPixelsForAThread), 1 + regions.size(),
              {encode});

  CodedUpdate update{{.size = canvas.size()}, std::move(tiles.dictionary)};
  auto nextTiled = tiles.areas.begin();
  for (size_t i = 0; i < regions.size(); ++i)
    update.add(rectangleOf(regions[i], quality),
               regions[i].encoding == Encoding::Tiles ? *nextTiled++ : alone[i]);
  return update;
}

CodedRectangle encodeCursor(const PixelView& shape, Point hotSpot) {
  const auto [width, height] = shape.size;
  if (width > kMaxCursorSide || height > kMaxCursorSide)
    fail(PXC_ERROR_LIMIT, "the cursor is {}x{}, past the limit of {} a side", width, height, kMaxCursorSide);
  if (hotSpot.x >= width || hotSpot.y >= height)
    fail(PXC_ERROR_ARGUMENT, "the hot spot is outside the cursor");
  CodedRectangle coded{{hotSpot.x, hotSpot.y, shape.size, Encoding::Cursor}};
  for (size_t y = 0; y < height; ++y)
    append(coded.payload, {shape.pixels + y * shape.stride, size_t{4} * width});
  for (size_t at = 0; at < coded.payload.size() && !shape.redFirst; at += 4)
    std::swap(coded.payload[at], coded.payload[at + 2]);
  return coded;
}

}  // namespace pxc::frames
