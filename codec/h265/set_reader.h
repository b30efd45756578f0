#pragma once

#include "codec/h265/nal_units.h"

namespace pxc::h265 {

// Reads a parameter set, from after its NAL unit header.
struct SetReader : NalReader {
  explicit SetReader(ByteView bytes) : NalReader(bytes) {
    require(bytes.size() <= kMaxParameterSetSize && !readFlag());
    readBits(8 * kNalHeaderSize - 1);
  }

  uint8_t readSmallBits(uint32_t count) { return static_cast<uint8_t>(readBits(count)); }
  uint8_t readSmallUe(uint32_t maxValue) { return static_cast<uint8_t>(readUe(maxValue)); }
  int8_t readSmallSe(uint32_t maxMagnitude) { return static_cast<int8_t>(readSe(maxMagnitude)); }

  void check() {
    if (!isReadOk()) fail(PXC_ERROR_FORMAT, "an H.265 parameter set is malformed");
  }

  void refuseIf(bool condition, std::string_view what) {
    check();
    if (!condition) return;
    fail(PXC_ERROR_UNSUPPORTED,
         "the video {}, and pixelcrypt takes only progressive H.265 in the Main and Main 10 profiles", what);
  }
};

}  // namespace pxc::h265
