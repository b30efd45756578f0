// What a container or a stream says of its colours, and what is assumed where it says nothing.
#pragma once

#include "codec/picture.h"

namespace pxc {

// The code points of ITU-T H.273.
constexpr uint8_t kUnspecified = 2;
constexpr uint8_t kBt709Matrix = 1;
constexpr uint8_t kFccMatrix = 4;
constexpr uint8_t kBt601Matrix = 5;
constexpr uint8_t kSmpte240Matrix = 7;
constexpr uint8_t kYCgCoMatrix = 8;
constexpr uint8_t kBt2020Matrix = 9;
constexpr uint8_t kBt2020ConstantMatrix = 10;
constexpr uint8_t kBt709Primaries = 1;
constexpr uint8_t kBt2020Primaries = 9;
constexpr uint8_t kDciP3Primaries = 11;
constexpr uint8_t kDisplayP3Primaries = 12;
constexpr uint8_t kGamma22Transfer = 4;
constexpr uint8_t kSrgbTransfer = 13;
constexpr uint8_t kPqTransfer = 16;
constexpr uint8_t kHlgTransfer = 18;

constexpr bool isHdrTransfer(uint32_t transfer) {
  return transfer == kPqTransfer || transfer == kHlgTransfer;
}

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
