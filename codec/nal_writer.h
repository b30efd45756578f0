// Writes the bits of a NAL unit, and inserts emulation prevention bytes.
#pragma once

#include <bit>

#include "base/bytes.h"

namespace pxc {

class NalWriter {
 public:
  NalWriter() = default;
  // Begins with H.264's NAL unit header.
  NalWriter(uint32_t type, bool isReference) { bits(8, type | (isReference ? 0x60 : 0)); }

  NalWriter& bits(uint32_t count, uint64_t value) {
    while (count-- > 0) bits_.push_back((value >> count & 1) != 0);
    return *this;
  }
  NalWriter& flag(bool value) { return bits(1, value ? 1 : 0); }
  NalWriter& ue(uint64_t value) {
    return bits(2 * static_cast<uint32_t>(std::bit_width(value + 1)) - 1, value + 1);
  }
  NalWriter& se(int64_t value) { return ue(value > 0 ? 2 * value - 1 : -2 * value); }
  NalWriter& align() { return bits(-static_cast<uint32_t>(bits_.size()) % 8, 0); }

  Bytes finish() {
    flag(true).align();
    Bytes nalUnit;
    for (size_t at = 0; at < bits_.size(); at += 8) {
      uint8_t byte = 0;
      for (size_t i = 0; i < 8; ++i) byte = static_cast<uint8_t>(byte << 1 | (bits_[at + i] ? 1 : 0));
      if (byte <= 3 && nalUnit.size() >= 2 && nalUnit.back() == 0 && nalUnit[nalUnit.size() - 2] == 0)
        nalUnit.push_back(3);
      nalUnit.push_back(byte);
    }
    return nalUnit;
  }

 private:
  std::vector<bool> bits_;
};

}  // namespace pxc
