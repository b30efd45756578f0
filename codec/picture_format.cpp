#include "codec/picture_format.h"

namespace pxc {

Size PictureFormat::chromaSize() const {
  return {codedSize.width / (sampling.chroma == ChromaFormat::Yuv444 ? 1 : 2),
          codedSize.height / (sampling.chroma == ChromaFormat::Yuv420 ? 2 : 1)};
}

uint64_t PictureFormat::lumaBytes() const {
  return uint64_t{codedSize.width} * codedSize.height * sampling.bytesPerSample();
}

uint64_t PictureFormat::totalBytes() const {
  return lumaBytes() + uint64_t{2} * chromaSize().width * chromaSize().height * sampling.bytesPerSample();
}

std::optional<Colour> PictureFormat::statedColour() const {
  const bool isFull = colour.range == ColourTags::Range::Full;
  if (!isFull && !isSpecifiedMatrix(colour.matrix)) return std::nullopt;
  return colourOf(matrixToShow(colour.matrix, croppedSize), isFull);
}

}  // namespace pxc
