#include "codec/picture.h"

#include "codec/nal_codec.h"

#include <algorithm>

namespace pxc {
namespace {

Size upright(Size size, uint8_t orientation) {
  return (orientation & kTranspose) != 0 ? Size{size.height, size.width} : size;
}

uint64_t stretchedWidth(const Picture& picture) {
  const auto [wide, high] = picture.pixelAspect;
  return std::max<uint64_t>(1, (uint64_t{picture.size.width} * wide + high / 2) / high);
}

[[noreturn]] void failLayout() { fail(PXC_ERROR_FORMAT, "the picture's layout of NAL units is impossible"); }

void checkH264(const Rectangle& rectangle) {
  if (rectangle.h264.nalUnits.empty() || rectangle.h264.check(rectangle.payloadSize) != rectangle.payloadSize)
    failLayout();
}

}  // namespace

Colour colourOf(uint32_t matrix, bool fullRange) {
  if (matrix == 1 || matrix == 7) return fullRange ? Colour::Bt709Full : Colour::Bt709;
  if (matrix == 9 || matrix == 10) return fullRange ? Colour::Bt2020Full : Colour::Bt2020;
  return fullRange ? Colour::Jfif : Colour::Bt601;
}

uint64_t NalLayout::check(uint64_t payloadSize) const {
  uint64_t total = 0;
  for (const SplitNalUnit& nalUnit : nalUnits) {
    if (nalUnit.clear.empty()) failLayout();
    total += uint64_t{nalUnit.skippedSize} + nalUnit.sealedSize;
  }
  if (nalUnits.size() > kMaxNalUnits || total > payloadSize ||
      std::ranges::any_of(parameterSets, &Bytes::empty))
    failLayout();
  return total;
}

Size JpegLayout::mcus(Size pixels) const {
  const uint32_t side = 8 * lumaSampling;
  return {static_cast<uint32_t>(divideUp(pixels.width, side)),
          static_cast<uint32_t>(divideUp(pixels.height, side))};
}

uint32_t JpegLayout::intervals(Size pixels) const {
  const Size grid = mcus(pixels);
  return static_cast<uint32_t>(divideUp(uint64_t{grid.width} * grid.height, mcusPerInterval));
}

Size Picture::uprightSize() const { return upright(size, orientation); }

Size Picture::shownSize() const {
  return upright({static_cast<uint32_t>(stretchedWidth(*this)), size.height}, orientation);
}

void checkPictureSize(Size size) {
  if (size.width == 0 || size.height == 0) fail(PXC_ERROR_FORMAT, "the picture is empty");
  if (size.width > kMaxPictureSide || size.height > kMaxPictureSide) {
    fail(PXC_ERROR_LIMIT, "the picture is {}x{}, past the limit of {} a side; scale it down", size.width,
         size.height, kMaxPictureSide);
  }
}

void checkJpeg(const Rectangle& rectangle) {
  const JpegLayout& jpeg = rectangle.jpeg;
  if (jpeg.lumaSampling < 1 || jpeg.lumaSampling > 2 || jpeg.mcusPerInterval == 0 ||
      jpeg.mcusPerInterval * jpeg.blocksPerMcu() > JpegLayout::kMaxBlocksPerInterval ||
      jpeg.indexSize(rectangle.size) >= rectangle.payloadSize) {
    fail(PXC_ERROR_FORMAT, "the picture's JPEG layout is impossible");
  }
}

void Picture::checkShape() const {
  checkPictureSize(size);
  if (pixelAspect.width == 0 || pixelAspect.height == 0) fail(PXC_ERROR_FORMAT, "the pixel aspect is zero");
  if (stretchedWidth(*this) > kMaxShownSide) {
    fail(PXC_ERROR_LIMIT, "the pixel aspect stretches the picture past the limit of {} a side",
         kMaxShownSide);
  }
}

void Picture::check(uint64_t payloadSize) const {
  checkShape();
  const bool oneWhole =
      rectangles.size() == 1 && rectangles[0].x == 0 && rectangles[0].y == 0 && rectangles[0].size == size;
  const bool isJpeg = oneWhole && rectangles[0].encoding == Encoding::Jpeg && colour == Colour::Jfif;
  const bool isH264 = oneWhole && rectangles[0].encoding == Encoding::H264 && colour >= Colour::Jfif &&
                      colour <= Colour::Bt2020;
  if ((!isJpeg && !isH264) || orientation > 7) {
    fail(PXC_ERROR_VERSION, "the picture is coded in a way that this release lacks; upgrade pixelcrypt");
  }
  if (rectangles[0].payloadSize != payloadSize)
    fail(PXC_ERROR_FORMAT, "the picture does not fill its message");
  (isJpeg ? checkJpeg : checkH264)(rectangles[0]);
}

const Cipher& SealedPayload::cipher() {
  static const Cipher& cipher = cipherNamed("aes-128-gcm");
  return cipher;
}

Piece SealedPayload::piece() const {
  return {.key = key,
          .iv = iv,
          .nonceMask = nonceMask,
          .aad = Memory::host(aad.data()),
          .aadSize = aad.size(),
          .input = Memory::host(ciphertext.data()),
          .size = ciphertext.size(),
          .tag = tag,
          .tagSize = tag.size()};
}

}  // namespace pxc
