// The `jpeg` encoding: libjpeg's baseline output, behind an index that lets a GPU decode it in parallel.
#pragma once

#include "codec/picture.h"

namespace pxc::frames {

enum class PixelOrder { Rgb, Bgrx };

struct RgbView {
  const uint8_t* pixels;
  Size size;
  size_t stride;
  PixelOrder order = PixelOrder::Rgb;
};

struct CodedRectangle {
  Rectangle rectangle;
  Bytes payload;
};

constexpr int kDefaultQuality = 90;

// The restart interval trades size for decoding time; see docs/performance.md.
constexpr JpegLayout kHalfChroma = {2, 2};
constexpr JpegLayout kFullChroma = {1, 4};

// Optimised tables cost a second pass.
enum class HuffmanTables { Standard, Optimised };

CodedRectangle encodeJpeg(RgbView image, int quality, JpegLayout layout,
                          HuffmanTables tables = HuffmanTables::Standard);
// The JPEG file inside a payload.
ByteView jpegIn(ByteView payload, const Rectangle& rectangle);

}  // namespace pxc::frames
