#pragma once

#include "codec/picture_format.h"

namespace pxc {

// What a container says of how its pictures are shown. The aspect overrules the stream's, and the colour
// yields to it.
struct Appearance {
  std::optional<Size> pixelAspect{};
  std::optional<Colour> colour{};  // nothing if it names no matrix
  uint8_t orientation = 0;
  bool isFullRange = false;  // for when it names none

  Colour colourFor(Size size) const;
  Picture pictureOf(const PictureFormat& format) const;
};

}  // namespace pxc
