// The host's form of the bit reader that the shaders use.
#pragma once

#include "base/bytes.h"
#include "engine/kernels/dialect.h"

namespace pxc {

struct NalReader {
  using uint = uint32_t;

  explicit NalReader(ByteView bytes) : nalUnit(bytes) { startReading(static_cast<uint>(bytes.size())); }

  uint nalByte(uint at) const { return nalUnit[at]; }

  // Implements more_rbsp_data(): returns whether anything but rbsp_trailing_bits is left.
  bool moreRbspData() const {
    NalReader ahead = *this;
    ahead.readBit();
    while (!ahead.isPastEnd) {
      if (ahead.readFlag()) return true;
    }
    return false;
  }

  ByteView nalUnit;
#include "codec/kernels/nal_reader.inc"
};

}  // namespace pxc
