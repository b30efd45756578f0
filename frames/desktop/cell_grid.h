// Holds one value for each cell of a desktop. A cell is the size of a tile.
#pragma once

#include "codec/desktop_update.h"
#include "frames/desktop/area.h"

namespace pxc::frames {

constexpr int kCellWidth = kTileSize.width;
constexpr int kCellHeight = kTileSize.height;

template <typename T>
class CellGrid {
 public:
  CellGrid() = default;
  explicit CellGrid(Size desktop) : bounds_(Area::of(desktop)), cells_(tilesIn(desktop)) {}

  Area bounds() const { return bounds_; }
  // The columns and rows that an area touches.
  static Area cellsOf(Area area) {
    if (area.empty()) return {};
    return {area.left / kCellWidth, area.top / kCellHeight, (area.right - 1) / kCellWidth + 1,
            (area.bottom - 1) / kCellHeight + 1};
  }
  Area pixelsOf(Area cells) const {
    return bounds_ & Area{cells.left * kCellWidth, cells.top * kCellHeight, cells.right * kCellWidth,
                          cells.bottom * kCellHeight};
  }

  T& at(int column, int row) { return cells_[row * cellsOf(bounds_).right + column]; }
  const T& at(int column, int row) const { return cells_[row * cellsOf(bounds_).right + column]; }
  // Returns the value of the cell that contains `part`.
  const T& holding(Area part) const { return at(part.left / kCellWidth, part.top / kCellHeight); }
  const std::vector<T>& all() const { return cells_; }

  // Calls visit(cell, part) with each cell's part of an area that is within bounds.
  template <typename Visit>
  void forEachIn(Area area, Visit visit) {
    const Area cells = cellsOf(area);
    for (int row = cells.top; row < cells.bottom; ++row) {
      for (int column = cells.left; column < cells.right; ++column)
        visit(at(column, row), area & pixelsOf({column, row, column + 1, row + 1}));
    }
  }

 private:
  Area bounds_;
  std::vector<T> cells_;
};

}  // namespace pxc::frames
