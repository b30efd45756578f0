// AES with its round keys in registers.
//
// Layout: four lanes share a block, a column each, and the warp holds the S-box, eight bytes to a lane.
// Timing: a lookup is a shuffle, which has no bank to conflict in and no cache.
#pragma once

#include "vault/engine/cuda/item.cuh"
#include "vault/engine/cuda/text_rows.h"

namespace pxc::cuda::vault {

#include "engine/kernels/aes_arithmetic.inc"

template <bool Inverse>
class ColumnAes {
 public:
  // A key that failed its check has a size of zero, and is treated as AES-128.
  PXC_DEVICE_FN ColumnAes(const VaultTables& tables, Words key, uint size) {
    const Words& bytes = tables.substitution[Inverse ? 1 : 0][laneId() / 4];
    table_[0] = bytes.at[size_t{laneId()} % 4 * 2];
    table_[1] = bytes.at[size_t{laneId()} % 4 * 2 + 1];
    const uint keyWords = size == 32 ? 8 : size == 24 ? 6 : 4;
    first_ = 8 - keyWords;
    firstInWarp_ = ballot(first_ == 0) != 0 ? 0 : ballot(first_ == 2) != 0 ? 2 : 4;
    expand(key, keyWords);
  }

  // The whole warp must have the same key.
  PXC_DEVICE_FN uint decrypt(uint column) const {
    column ^= keys_[kLast];
    PXC_UNROLL
    for (int round = kLast - 1; round >= 0; --round) {
      if (round < 4 && static_cast<uint>(round) < firstInWarp_) break;
      column = substituted(shifted(round == kLast - 1 ? column : invMixColumn(column))) ^ keys_[round];
    }
    return column;
  }

  PXC_DEVICE_FN uint encrypt(uint column) const {
    PXC_UNROLL
    for (uint round = 0; round <= kLast; ++round) {
      if (round > 4 || round > firstInWarp_) {
        const uint next = shifted(substituted(column));
        if (round > 4 || round > first_) column = round == kLast ? next : mixColumn(next);
      }
      column ^= keys_[round];
    }
    return column;
  }

 private:
  static constexpr int kLast = 14;

  // Registers cannot be indexed, so words and round keys are shifted along instead. A shorter key leaves
  // zeros in front.
  PXC_DEVICE_FN void expand(Words key, uint keyWords) {
    Words recent{};
    uint own = 0;
    PXC_ROLLED
    for (uint index = 0; index < 4 * (keyWords + 7); ++index) {
      const uint earlier = choose(maskOf(keyWords == 8), recent.at[0],
                                  choose(maskOf(keyWords == 6), recent.at[2], recent.at[4]));
      const uint word = index < keyWords ? key.at[0] : earlier ^ scheduleStep(recent.at[7], index, keyWords);
      push(key.at, 0);
      push(recent.at, word);
      own = choose(maskOf(index % 4 == laneId() % 4), word, own);
      if (index % 4 == 3) push(keys_, own);
    }
  }

  template <int Count>
  static PXC_DEVICE_FN void push(uint (&words)[Count], uint last) {
    PXC_UNROLL
    for (int i = 0; i + 1 < Count; ++i) words[i] = words[i + 1];
    words[Count - 1] = last;
  }

  PXC_DEVICE_FN uint substituted(uint column) const {
    const auto look = [&](uint byte) {
      const uint low = shuffle(table_[0], byte >> 3);
      return pickByte(low, shuffle(table_[1], byte >> 3), byte);
    };
    uint found[4];
    PXC_UNROLL
    for (int i = 0; i < 4; ++i) found[i] = look(column >> 8 * i);
    return joinLowBytes(found[0], found[1], found[2], found[3]);
  }

  static PXC_DEVICE_FN uint shifted(uint column) {
    uint result = column;
    PXC_UNROLL
    for (uint row = 1; row < 4; ++row) {
      const uint from = (laneId() & ~3U) | (laneId() + (Inverse ? 4 - row : row)) % 4;
      result = choose(0xffU << 8 * row, shuffle(column, from), result);
    }
    return result;
  }

  uint table_[2];
  uint keys_[kLast + 1] = {};
  uint first_;
  uint firstInWarp_;
};

}  // namespace pxc::cuda::vault
