// Tells photographs from text and flat areas, by a sample of a cell's pixels.
#pragma once

#include "frames/desktop/canvas.h"

namespace pxc::frames {

struct Texture {
  // Counts of horizontally adjacent pixel pairs that are equal, nearly equal, and very different.
  int same = 0;
  int soft = 0;
  int hard = 0;
  int colours = 0;  // an estimate, which errs low

  static Texture of(const Canvas& canvas, Area area);

  int samples() const { return same + soft + hard; }
  bool isPhotograph() const;
  // If this is true, a dictionary would only make the area larger.
  bool hasFewRepeats() const { return 2 * colours > samples(); }
};

}  // namespace pxc::frames
