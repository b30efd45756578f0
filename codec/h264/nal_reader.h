// The host's form of the bit reader that the shaders use.
#pragma once

#include "codec/h264/syntax.h"
#include "engine/kernels/dialect.h"

namespace pxc::h264 {

struct UnitReader {
  explicit UnitReader(ByteView bytes) : unit(bytes) { startReading(static_cast<uint>(bytes.size())); }

  uint unitByte(uint at) const { return unit[at]; }

  // Implements more_rbsp_data(): returns whether anything but rbsp_trailing_bits is left.
  bool hasMoreFields() const {
    UnitReader ahead = *this;
    ahead.readBit();
    while (!ahead.ranOut) {
      if (ahead.readFlag()) return true;
    }
    return false;
  }

  ByteView unit;
#include "codec/h264/kernels/nal_reader.inc"
};

}  // namespace pxc::h264
