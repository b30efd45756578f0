#include "bench/plain_aes.h"

#include <bit>
#include <cstring>

namespace pxc::bench {
namespace {

constexpr size_t kRounds = 10;
constexpr kernel::Tables kConstants = kernel::makeTables();

}  // namespace

PlainAes::PlainAes(ByteView key) : sbox_(gl::sboxTimes(Direction::Encrypt, 1)) {
  expandAesKey(key, Direction::Encrypt, schedule_);
  for (uint32_t byte = 0; byte < 256; ++byte) {
    timesTwo_[byte] = static_cast<uint8_t>(kernel::definitions::product(byte, 2));
    timesThree_[byte] = static_cast<uint8_t>(kernel::definitions::product(byte, 3));
    for (int row = 0; row < 4; ++row) tables_[row][byte] = std::rotl(kConstants.aes[byte], 8 * row);
  }
}

void PlainAes::encryptByBytes(Block& state) const {
  for (size_t i = 0; i < 16; ++i) state[i] ^= schedule_[i];
  for (size_t round = 1; round <= kRounds; ++round) {
    Block shifted{};
    for (size_t i = 0; i < 16; ++i)
      shifted[i] = sbox_[state[gl::shiftedFrom(Direction::Encrypt, i % 4, i / 4)]];
    for (size_t i = 0; i < 16; ++i) {
      const auto below = [&](size_t rows) { return shifted[i / 4 * 4 + (i + rows) % 4]; };
      const int mixed =
          round < kRounds ? timesTwo_[below(0)] ^ timesThree_[below(1)] ^ below(2) ^ below(3) : below(0);
      state[i] = static_cast<uint8_t>(mixed ^ schedule_[16 * round + i]);
    }
  }
}

void PlainAes::encryptByTables(Block& state) const {
  using Words = std::array<uint32_t, 4>;

  const auto keyOf = [&](size_t round) {
    Words key{};
    std::memcpy(key.data(), &schedule_[16 * round], sizeof key);
    return key;
  };
  auto words = std::bit_cast<Words>(state);
  for (size_t column = 0; column < 4; ++column) words[column] ^= keyOf(0)[column];
  for (size_t round = 1; round <= kRounds; ++round) {
    Words next = keyOf(round);
    for (size_t i = 0; i < 16; ++i) {
      const size_t row = i % 4;
      const size_t byte = words[(i / 4 + row) % 4] >> (8 * row) & 0xff;
      next[i / 4] ^= round < kRounds ? tables_[row][byte] : uint32_t{sbox_[byte]} << (8 * row);
    }
    words = next;
  }
  state = std::bit_cast<Block>(words);
}

}  // namespace pxc::bench
