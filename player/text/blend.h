// Flattens the alpha masks that libass draws into one image.
#pragma once

#include <ass/ass.h>

#include "codec/picture.h"

namespace pxc::player {

struct BlendedText {
  Point origin{};
  Size size{};
  Bytes premultipliedRgba{};
};

// Later masks lie over earlier ones. The result is their bounding box.
BlendedText blend(std::initializer_list<const ASS_Image*> lists);

}  // namespace pxc::player
