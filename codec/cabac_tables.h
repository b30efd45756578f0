// The tables of the arithmetic decoder that H.264 and H.265 share.
#pragma once

#include <cstdint>
#include <vector>

namespace pxc {

using uint = uint32_t;
#include "codec/kernels/cabac_records.inc"

// Returns that many words, which begin with rangeTabLPS and transIdxLPS. A codec fills the rest.
std::vector<uint32_t> cabacTables(size_t size);
constexpr uint32_t contextInitOf(int m, int n) { return (m + 128) | (n + 128) << 8; }

}  // namespace pxc
