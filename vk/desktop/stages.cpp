#include "vk/desktop/stages.h"

#include <algorithm>

#include "shaders/desktop_pixels.h"
#include "shaders/desktop_tiles.h"
#include "vk/cipher/tasks.h"

namespace pxc::vk {
namespace {

// A copy may overlap its source, so it goes through this many bytes, a band at a time. It holds 1080p whole.
constexpr uint64_t kCopyBufferSize = 8 * kMiB;

// These layouts match the push constants in desktop_tiles.comp and desktop_pixels.comp.
struct TilesPush {
  uint32_t dictionaryEnd;
  uint32_t drawing;
};
struct PixelsPush {
  Point corner;
  Size size;
  uint32_t start;
};
constexpr Size kWordsPerGroup = {16, 8};

uint64_t roomForPlanes(const Rectangle& rectangle) {
  return rectangle.encoding == Encoding::Jpeg ? roundUp(JpegStages::planesSize(rectangle), kBindingAlignment)
                                              : 0;
}

// Visits each rectangle, with the offset of its bytes in the payload.
template <typename Visit>
void visitRectangles(const Picture& update, uint32_t payloadSize, Visit visit) {
  uint32_t start = dictionarySize(update, payloadSize);
  for (const Rectangle& rectangle : update.rectangles) {
    visit(rectangle, start);
    start += rectangle.payloadSize;
  }
}

template <typename Visit>
void visitJpegs(const UpdateJob& job, Visit visit) {
  Memory planes = job.planes;
  visitRectangles(job.update, job.payloadSize(), [&](const Rectangle& rectangle, uint32_t start) {
    if (rectangle.encoding == Encoding::Jpeg)
      visit(JpegJob{rectangle, job.results, job.plaintext, start, planes});
    planes = planes + roomForPlanes(rectangle);
  });
}

void appendTiles(std::vector<Tile>& tiles, const Rectangle& rectangle, uint32_t start) {
  const auto [width, height] = rectangle.size;
  const bool isRaw = rectangle.encoding == Encoding::Raw;
  uint32_t number = 0;
  for (uint32_t y = 0; y < height; y += kTileSize.height) {
    for (uint32_t x = 0; x < width; x += kTileSize.width, ++number) {
      tiles.push_back({(rectangle.x + x) | (rectangle.y + y) << 16,
                       std::min(width - x, kTileSize.width) | std::min(height - y, kTileSize.height) << 16,
                       start / 4, (start + rectangle.payloadSize) / 4, isRaw ? y * width + x : number,
                       isRaw ? width : 0});
    }
  }
}

}  // namespace

DesktopStages::DesktopStages(const Device& device, PipelineCache& pipelines)
    : device_(device),
      jpeg_(pipelines),
      tiles_(device, kDesktopTilesSpirv, {3, true}),
      pixels_(device, kDesktopPixelsSpirv, {2, true}),
      copyBuffer_(device, kCopyBufferSize, Placement::Device) {}

std::vector<Tile> DesktopStages::tilesOf(const Picture& update, uint32_t payloadSize) {
  std::vector<Tile> tiles;
  visitRectangles(update, payloadSize, [&](const Rectangle& rectangle, uint32_t start) {
    if (isTiled(rectangle)) appendTiles(tiles, rectangle, start);
  });
  return tiles;
}

uint64_t DesktopStages::planesSize(const Picture& update) {
  uint64_t size = 0;
  for (const Rectangle& rectangle : update.rectangles) size += roomForPlanes(rectangle);
  return size;
}

void DesktopStages::recordTiles(Commands& commands, const UpdateJob& job, bool drawing) const {
  if (job.tileCount == 0) return;
  const TilesPush push{dictionarySize(job.update, job.payloadSize()) / 4, drawing ? 1U : 0U};
  commands.dispatch({tiles_,
                     {job.results, job.plaintext, job.tiles},
                     viewOf(&push, sizeof push),
                     {job.tileCount, 1},
                     job.desktop.view()});
}

void DesktopStages::recordChecks(Commands& commands, const UpdateJob& job) const {
  recordTiles(commands, job, false);
  visitJpegs(job, [&](const JpegJob& jpeg) { jpeg_.recordBlocks(commands, jpeg); });
}

// The bands go in the order in which none is drawn over before it has been read.
void DesktopStages::recordCopy(Commands& commands, const UpdateJob& job, const Rectangle& copy) const {
  const auto [width, height] = copy.size;
  const auto bandHeight = static_cast<uint32_t>(kCopyBufferSize / 4 / width);
  for (uint32_t done = 0; done < height; done += bandHeight) {
    const Size band = {width, std::min(bandHeight, height - done)};
    const uint32_t top = copy.source.y > copy.y ? done : height - done - band.height;
    const VkBufferImageCopy source{
        .imageSubresource = Image::kLayer,
        .imageOffset = {static_cast<int32_t>(copy.source.x), static_cast<int32_t>(copy.source.y + top), 0},
        .imageExtent = {band.width, band.height, 1}};
    device_->vkCmdCopyImageToBuffer(commands.handle(), job.desktop.handle(), VK_IMAGE_LAYOUT_GENERAL,
                                    bufferOf(copyBuffer_.memory()), 1, &source);
    commands.stage("copy");
    const PixelsPush push{{copy.x, copy.y + top}, band, 0};
    commands.dispatch({pixels_,
                       {job.results, copyBuffer_.range()},
                       viewOf(&push, sizeof push),
                       groupsFor(band, kWordsPerGroup),
                       job.desktop.view()});
    commands.stage("draw");
  }
}

void DesktopStages::recordDrawing(Commands& commands, const UpdateJob& job) const {
  visitRectangles(job.update, job.payloadSize(), [&](const Rectangle& rectangle, uint32_t start) {
    if (rectangle.encoding == Encoding::Copy) recordCopy(commands, job, rectangle);
    if (rectangle.encoding != Encoding::Cursor) return;
    const PixelsPush push{{}, rectangle.size, start / 4};
    commands.dispatch({pixels_,
                       {job.results, job.plaintext},
                       viewOf(&push, sizeof push),
                       groupsFor(rectangle.size, kWordsPerGroup),
                       job.cursor.view()});
  });
  // The rectangles do not overlap, so they need no barrier between them.
  recordTiles(commands, job, true);
  visitJpegs(job, [&](const JpegJob& jpeg) { jpeg_.recordColour(commands, jpeg, job.desktop); });
}

}  // namespace pxc::vk
