#include "codec/appearance.h"

namespace pxc {

Colour Appearance::colourFor(Size size) const {
  return colour.value_or(colourOf(matrixToShow(kUnspecified, size), isFullRange));
}

Picture Appearance::pictureOf(const PictureFormat& format) const {
  Picture picture{format.croppedSize, pixelAspect.value_or(format.pixelAspect.value_or(Size{1, 1})),
                  format.statedColour().value_or(colourFor(format.croppedSize)), orientation};
  picture.checkShape();
  return picture;
}

}  // namespace pxc
