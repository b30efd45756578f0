// Records the shaders that check an update's rectangles and draw them.
#pragma once

#include <optional>

#include "codec/desktop_update.h"
#include "vk/jpeg/stages.h"

namespace pxc::vk {

// One update, where its parts lie on the device, and what it draws on.
struct UpdateJob {
  const Picture& update;
  Range results;
  Range plaintext;
  Range tiles;
  uint32_t tileCount;
  Memory planes;
  const Image& desktop;
  const Image& cursor;

  uint32_t payloadSize() const { return static_cast<uint32_t>(plaintext.size); }
};

// The layout matches shaders/desktop/tile.glsl.
using Tile = std::array<uint32_t, 6>;

inline bool isTiled(const Rectangle& rectangle) {
  return rectangle.encoding == Encoding::Raw || rectangle.encoding == Encoding::Tiles;
}

class DesktopStages {
 public:
  DesktopStages(const Device& device, PipelineCache& pipelines);

  // What the job's `tiles` must hold, and how large its `planes` must be.
  static std::vector<Tile> tilesOf(const Picture& update, uint32_t payloadSize);
  static uint64_t planesSize(const Picture& update);

  // Start a new stage before calling either of these.
  void recordChecks(Commands& commands, const UpdateJob& job) const;
  void recordDrawing(Commands& commands, const UpdateJob& job) const;

 private:
  void recordTiles(Commands& commands, const UpdateJob& job, bool drawing) const;
  void recordCopy(Commands& commands, const UpdateJob& job, const Rectangle& copy) const;

  const Device& device_;
  JpegStages jpeg_;
  Pipeline tiles_;
  Pipeline pixels_;
  DeviceBuffer copyBuffer_;
};

}  // namespace pxc::vk
