#include "codec/appearance.h"

namespace pxc {
namespace {

uint8_t matrixOf(Colour colour) {
  if (colour >= Colour::Bt2020Full) return kBt2020Matrix;
  return colour >= Colour::Bt709Full ? kBt709Matrix : kBt601Matrix;
}

// Primaries and transfers both reserve 0 and 3.
bool isSpecifiedCode(uint8_t code) { return code == 1 || code > 3; }

}  // namespace

Colour Appearance::colourFor(Size size) const {
  return colour.value_or(colourOf(matrixToShow(kUnspecified, size), isFullRange));
}

Picture Appearance::pictureOf(const PictureFormat& format) const {
  Picture picture{format.croppedSize, pixelAspect.value_or(format.pixelAspect.value_or(Size{1, 1})),
                  format.statedColour().value_or(colourFor(format.croppedSize)), orientation};
  picture.checkShape();
  return picture;
}

ColourTags Appearance::tagsOf(const PictureFormat& format) const {
  const Colour shown = pictureOf(format).colour;
  const ColourTags& stream = format.colour;
  ColourTags tags{isSpecifiedCode(stream.primaries) ? stream.primaries : primaries,
                  isSpecifiedCode(stream.transfer) ? stream.transfer : transfer,
                  isSpecifiedMatrix(stream.matrix) ? stream.matrix : matrixOf(shown),
                  pxc::isFullRange(shown) ? ColourTags::Range::Full : ColourTags::Range::Limited};
  // BT.2100 defines HDR only with BT.2020's matrix and primaries.
  const bool isHdr = isHdrTransfer(tags.transfer);
  if (isHdr && !isSpecifiedMatrix(stream.matrix)) tags.matrix = colour ? matrixOf(*colour) : kBt2020Matrix;
  if (!isSpecifiedCode(tags.primaries))
    tags.primaries = isHdr || matrixOf(shown) == kBt2020Matrix ? kBt2020Primaries : kBt709Primaries;
  return tags;
}

}  // namespace pxc
