// Turns planned regions into the rectangles and the payload of one message.
#pragma once

#include "base/parallel.h"
#include "frames/desktop/planner.h"
#include "frames/jpeg_encoder.h"

namespace pxc::frames {

struct CodedUpdate {
  Picture picture;
  Bytes payload;

  void add(Rectangle rectangle, ByteView bytes);
};

// Returns how many of the leading regions fit in one message, with room left for a cursor.
size_t regionsInOneMessage(std::span<const Region> regions);
CodedUpdate encodeUpdate(const Canvas& canvas, std::span<const Region> regions, int quality,
                         Workers& workers);
// The shape has premultiplied alpha.
CodedRectangle encodeCursor(const PixelView& shape, Point hotSpot);

}  // namespace pxc::frames
