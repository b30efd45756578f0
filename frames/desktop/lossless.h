// The `raw` and `tiles` encodings. See docs/format.md.
#pragma once

#include "frames/desktop/canvas.h"

namespace pxc::frames {

Bytes encodeRaw(const Canvas& canvas, Area area);

struct CodedTiles {
  Bytes dictionary;
  std::vector<Bytes> areas;
};

// Encodes the areas of one message, which share a dictionary.
CodedTiles encodeTiles(const Canvas& canvas, std::span<const Area> areas);

}  // namespace pxc::frames
