#include "codec/appearance.h"

#include "codec/colour_tags.h"

namespace pxc::h264 {

Colour Appearance::colourFor(Size size) const {
  return colour.value_or(colourOf(media::matrixToShow(media::kUnspecified, size), isFullRange));
}

Picture Appearance::pictureOf(const Sps& sps) const {
  Picture picture{sps.croppedSize, pixelAspect.value_or(sps.pixelAspect.value_or(Size{1, 1})),
                  sps.colour.value_or(colourFor(sps.croppedSize)), orientation};
  picture.checkShape();
  return picture;
}

}  // namespace pxc::h264
