// What a container or a stream says of its colours, and what is assumed where it says nothing.
#pragma once

#include "codec/picture.h"

namespace pxc {

// The code points of ITU-T H.273.
constexpr uint8_t kUnspecified = 2;
constexpr uint8_t kBt709Matrix = 1;
constexpr uint8_t kBt601Matrix = 5;
constexpr uint8_t kBt2020Matrix = 9;

// 0 is RGB, which YCbCr samples cannot be, and 3 is reserved.
constexpr bool isSpecifiedMatrix(uint32_t matrix) { return matrix == kBt709Matrix || matrix > 3; }

// Returns the matrix with which to display YCbCr. Players agree that untagged HD is BT.709, and SD BT.601.
constexpr uint32_t matrixToShow(uint32_t matrix, Size size) {
  if (isSpecifiedMatrix(matrix)) return matrix;
  return size.width >= 1280 || size.height > 576 ? kBt709Matrix : kBt601Matrix;
}

struct ColourTags {
  enum class Range : uint8_t { Unspecified, Limited, Full };

  uint8_t primaries = kUnspecified;
  uint8_t transfer = kUnspecified;
  uint8_t matrix = kUnspecified;
  Range range = Range::Unspecified;
};

}  // namespace pxc
