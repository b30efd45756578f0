#include "codec/desktop_update.h"

#include <algorithm>

namespace pxc {
namespace {

void requireOfUpdate(bool condition, const char* complaint) {
  if (!condition) fail(PXC_ERROR_FORMAT, "the update is impossible: {}", complaint);
}

bool fitsIn(Size desktop, Point corner, Size size) {
  return corner.x + size.width <= desktop.width && corner.y + size.height <= desktop.height;
}

void checkCursor(const Rectangle& cursor) {
  const auto [width, height] = cursor.size;
  requireOfUpdate(width <= kMaxCursorSide && height <= kMaxCursorSide && cursor.x < width &&
                      cursor.y < height && cursor.payloadSize == 4 * width * height,
                  "its cursor has the wrong size");
}

void checkRectangle(const Rectangle& rectangle, Size desktop) {
  const auto [width, height] = rectangle.size;
  requireOfUpdate(width > 0 && height > 0, "a rectangle is empty");
  requireOfUpdate(rectangle.payloadSize % 4 == 0, "a rectangle's bytes are not whole words");
  if (rectangle.encoding == Encoding::Cursor) return checkCursor(rectangle);
  requireOfUpdate(fitsIn(desktop, {rectangle.x, rectangle.y}, rectangle.size),
                  "a rectangle is off the desktop");
  switch (rectangle.encoding) {
    case Encoding::Jpeg:
      return checkJpeg(rectangle);
    case Encoding::Raw:
      return requireOfUpdate(rectangle.payloadSize == roundUp(uint64_t{3} * width * height, 4),
                             "raw pixels have the wrong size");
    case Encoding::Tiles:
      return requireOfUpdate(rectangle.payloadSize > 4 * tilesIn(rectangle.size), "tiles lack their index");
    case Encoding::Copy:
      return requireOfUpdate(rectangle.payloadSize == 0 && fitsIn(desktop, rectangle.source, rectangle.size),
                             "a copy comes from off the desktop");
    default:
      fail(PXC_ERROR_VERSION, "the desktop is coded in a way that this release lacks; upgrade pixelcrypt");
  }
}

void checkCounts(const Picture& update) {
  const auto count = [&](Encoding encoding) {
    return std::ranges::count(update.rectangles, encoding, &Rectangle::encoding);
  };
  uint64_t tiles = 0;
  for (const Rectangle& rectangle : update.rectangles)
    tiles += rectangle.encoding == Encoding::Copy ? 0 : tilesIn(rectangle.size);
  if (tiles > kMaxUpdateTiles || count(Encoding::Jpeg) > kMaxUpdateJpegs ||
      count(Encoding::Copy) > kMaxUpdateCopies || count(Encoding::Cursor) > 1) {
    fail(PXC_ERROR_LIMIT, "an update has at most {} tiles, {} JPEGs, {} copies and one cursor",
         kMaxUpdateTiles, kMaxUpdateJpegs, kMaxUpdateCopies);
  }
}

uint64_t bytesOfRectangles(const Picture& update) {
  uint64_t total = 0;
  for (const Rectangle& rectangle : update.rectangles) total += rectangle.payloadSize;
  return total;
}

}  // namespace

uint32_t tilesIn(Size size) {
  return static_cast<uint32_t>(divideUp(size.width, kTileSize.width) *
                               divideUp(size.height, kTileSize.height));
}

void checkUpdate(const Picture& update, uint64_t payloadSize) {
  checkPictureSize(update.size);
  if (update.pixelAspect != Size{1, 1} || update.colour != Colour::Jfif || update.orientation != 0)
    fail(PXC_ERROR_VERSION, "the desktop is shown in a way that this release lacks; upgrade pixelcrypt");
  for (const Rectangle& rectangle : update.rectangles) checkRectangle(rectangle, update.size);
  checkCounts(update);
  requireOfUpdate(payloadSize % 4 == 0 && bytesOfRectangles(update) <= payloadSize,
                  "its rectangles do not fit its message");
}

uint32_t dictionarySize(const Picture& update, uint64_t payloadSize) {
  return static_cast<uint32_t>(payloadSize - bytesOfRectangles(update));
}

}  // namespace pxc
