// The multiples of AES's S-box that both variants look up.
#pragma once

#include <array>

#include "engine/cipher.h"
#include "engine/kernels/tables.h"

namespace pxc::gl {

using ByteMap = std::array<uint8_t, 256>;

// What MixColumns, or its inverse, multiplies row `from` of a column by for row `to`.
constexpr uint8_t mixingFactor(Direction direction, size_t to, size_t from) {
  constexpr std::array<std::array<uint8_t, 4>, 2> kFirstRows = {{{2, 3, 1, 1}, {0x0e, 0x0b, 0x0d, 0x09}}};
  return kFirstRows[direction == Direction::Encrypt ? 0 : 1][(from + 4 - to) % 4];
}

// The byte of the state that ShiftRows, or its inverse, brings to this row and column.
constexpr size_t shiftedFrom(Direction direction, size_t row, size_t column) {
  return 4 * ((direction == Direction::Encrypt ? column + row : column + 4 - row) % 4) + row;
}

// The S-box, or for decryption its inverse, times a factor.
inline ByteMap sboxTimes(Direction direction, uint8_t factor) {
  static constexpr kernel::Tables kTables = kernel::makeTables();
  ByteMap map{};
  for (uint32_t byte = 0; byte < map.size(); ++byte) {
    const uint32_t substitute = kTables.aes[byte] >> 8 & 0xff;
    const bool forward = direction == Direction::Encrypt;
    map[forward ? byte : substitute] =
        static_cast<uint8_t>(kernel::definitions::product(forward ? substitute : byte, factor));
  }
  return map;
}

}  // namespace pxc::gl
