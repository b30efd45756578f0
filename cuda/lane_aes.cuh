// AES by table lookups that cannot conflict.
//
// Layout: each lane has its own copy of each T-table in its own shared-memory bank. Tables lie in pairs, 256
// bytes for each index: 32 words of one table, then 32 of the other. An address is then the index in byte 1
// and the lane's offset in byte 0, which one byte permute makes.
// Bound: a multiprocessor serves one warp's lookup a clock.
// Timing: a lane only ever reads its own bank, so no index changes the time or touches a cache.
#pragma once

#include "core/kernel/tables.h"

namespace pxc::cuda {

using kernel::uint;
using kernel::uvec2;
using kernel::uvec4;

constexpr uint kLanes = 32;

static __device__ constexpr kernel::Tables kTables = kernel::makeTables();

template <int Rounds>
struct RoundKeys {
  uvec4 at[Rounds + 1];

  PXC_DEVICE_FN explicit RoundKeys(const kernel::KeyRecord& key) {
    PXC_UNROLL
    for (int round = 0; round <= Rounds; ++round) at[round] = key.roundKeys[round];
  }
};

// With two tables, a rotation stands in for the other two.
template <int TableCount>
class LaneAes {
 public:
  static constexpr uint kPairSize = 256 * 256;
  static constexpr uint kSharedSize = TableCount / 2 * kPairSize;

  // Every thread of the block takes part. Synchronise before the first lookup.
  PXC_DEVICE_FN explicit LaneAes(uint8_t* shared) : shared_(shared), laneOffset_(threadIdx.x % kLanes * 4) {
    for (uint i = threadIdx.x; i < kSharedSize / sizeof(uvec4); i += blockDim.x) {
      const uint offset = i * sizeof(uvec4);
      const uint table = offset / kPairSize * 2 + offset / 128 % 2;
      const uint entry = kTables.aes[offset / 256 % 256];
      reinterpret_cast<uvec4*>(shared)[i] = uvec4(__funnelshift_l(entry, entry, 8 * table));
    }
  }

  template <int Rounds>
  PXC_DEVICE_FN uvec4 firstTwoRounds(uvec4 block, const RoundKeys<Rounds>& keys) const {
    return round(round(block ^ keys.at[0], keys.at[1]), keys.at[2]);
  }

  template <int Rounds>
  PXC_DEVICE_FN uvec4 laterRounds(uvec4 s, const RoundKeys<Rounds>& keys) const {
    PXC_UNROLL
    for (int i = 3; i < Rounds; ++i) s = round(s, keys.at[i]);
    return keys.at[Rounds] ^ uvec4(lastColumn(s.x, s.y, s.z, s.w), lastColumn(s.y, s.z, s.w, s.x),
                                   lastColumn(s.z, s.w, s.x, s.y), lastColumn(s.w, s.x, s.y, s.z));
  }

  template <int Rounds>
  PXC_DEVICE_FN uvec4 encrypt(uvec4 block, const RoundKeys<Rounds>& keys) const {
    return laterRounds(firstTwoRounds(block, keys), keys);
  }

 private:
  template <int Table, int Byte>
  PXC_DEVICE_FN uint look(uint word) const {
    const uint address = __byte_perm(word, laneOffset_, 0x5504 | Byte << 4);
    return *reinterpret_cast<const uint*>(shared_ + Table / 2 * kPairSize + Table % 2 * 128 + address);
  }

  static PXC_DEVICE_FN uint swapHalves(uint word) { return __byte_perm(word, 0, 0x1032); }

  PXC_DEVICE_FN uint column(uint a, uint b, uint c, uint d, uint key) const {
    if constexpr (TableCount == 4) {
      return look<0, 0>(a) ^ look<1, 1>(b) ^ look<2, 2>(c) ^ look<3, 3>(d) ^ key;
    } else {
      return look<0, 0>(a) ^ look<1, 1>(b) ^ swapHalves(look<0, 2>(c) ^ look<1, 3>(d)) ^ key;
    }
  }

  PXC_DEVICE_FN uvec4 round(uvec4 s, uvec4 key) const {
    return {column(s.x, s.y, s.z, s.w, key.x), column(s.y, s.z, s.w, s.x, key.y),
            column(s.z, s.w, s.x, s.y, key.z), column(s.w, s.x, s.y, s.z, key.w)};
  }

  // Byte 1 of the first table is the S-box.
  PXC_DEVICE_FN uint lastColumn(uint a, uint b, uint c, uint d) const {
    const uint low = __byte_perm(look<0, 0>(a), look<0, 1>(b), 0x0051);
    const uint high = __byte_perm(look<0, 2>(c), look<0, 3>(d), 0x0051);
    return __byte_perm(low, high, 0x5410);
  }

  const uint8_t* shared_;
  uint laneOffset_;
};

}  // namespace pxc::cuda
