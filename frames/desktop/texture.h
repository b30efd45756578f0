// Tells photographs from text and flat areas, by a sample of a cell's pixels.
#pragma once

#include "frames/desktop/canvas.h"

namespace pxc::frames {

struct Texture {
  // Of pairs of neighbours in a row, those that are equal, nearly so, and far apart.
  int same = 0;
  int soft = 0;
  int hard = 0;
  int colours = 0;  // about; it counts too few

  static Texture of(const Canvas& canvas, Area area);

  int samples() const { return same + soft + hard; }
  bool isPhotograph() const;
  // Then a dictionary would only add to its size.
  bool hasFewRepeats() const { return 2 * colours > samples(); }
};

}  // namespace pxc::frames
