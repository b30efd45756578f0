#include "media/h264/appearance.h"

namespace pxc::h264 {

Picture Appearance::pictureOf(const Sps& sps) const {
  Picture picture{sps.croppedSize, pixelAspect.value_or(sps.pixelAspect.value_or(Size{1, 1})),
                  sps.colour.value_or(colour), orientation};
  picture.checkShape();
  return picture;
}

}  // namespace pxc::h264
