// Finds scrolling and moved windows, from the pixels alone.
#pragma once

#include <optional>

#include "frames/desktop/canvas.h"
#include "frames/desktop/cell_grid.h"

namespace pxc::frames {

struct Motion {
  Area area;
  Offset source;  // from the area to where it was
};

// Returns the copy that would fix the most cells, if one is worth making. `changes` holds the part of each
// cell that differs.
std::optional<Motion> findMotion(const Canvas& now, const Canvas& before, const CellGrid<Area>& changes);

}  // namespace pxc::frames
