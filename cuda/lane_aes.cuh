// AES by table lookups that are free of bank conflicts.
//
// Layout: each lane has its own copy of each T-table in its own shared-memory bank. Tables lie in pairs, 256
// bytes for each index: 32 words of one table, then 32 of the other. An address is then the index in byte 1
// and the lane's offset in byte 0, which one byte permute makes.
// Bound: a multiprocessor serves one warp's lookup a clock.
// Timing: a lane only ever reads its own bank, so no index changes the time or touches a cache.
#pragma once

#include "engine/kernels/tables.h"

namespace pxc::cuda {

using kernel::rotateRight;
using kernel::uint;
using kernel::uvec2;
using kernel::uvec4;

constexpr uint kLanes = 32;

static __device__ constexpr kernel::Tables kTables = kernel::makeTables();

#include "engine/kernels/aes_arithmetic.inc"

template <int Rounds>
struct RoundKeys {
  uvec4 at[Rounds + 1];

  PXC_DEVICE_FN explicit RoundKeys(const kernel::KeyRecord& key) {
    PXC_UNROLL
    for (int round = 0; round <= Rounds; ++round) at[round] = key.roundKeys[round];
  }
};

// Round keys for kernels that serve every key size. The rounds that a shorter key lacks are skipped.
struct AnyRoundKeys {
  uvec4 at[14];
  uvec4 last;
  uint rounds;

  PXC_DEVICE_FN AnyRoundKeys(const uvec4* schedule, uint count) : last(schedule[count]), rounds(count) {
    PXC_UNROLL
    for (int round = 0; round < 14; ++round) at[round] = schedule[round];
  }
};

// With two tables, a rotation stands in for the other two. The inverse takes the equivalent inverse cipher's
// keys.
template <int TableCount, bool Inverse = false>
class LaneAes {
 public:
  static constexpr uint kPairSize = 256 * 256;
  static constexpr uint kSharedSize = TableCount / 2 * kPairSize;

  // Every thread of the block takes part. Synchronise before the first lookup.
  PXC_DEVICE_FN explicit LaneAes(uint8_t* shared) : shared_(shared), laneOffset_(threadIdx.x % kLanes * 4) {
    for (uint i = threadIdx.x; i < kSharedSize / sizeof(uvec4); i += blockDim.x) {
      const uint offset = i * sizeof(uvec4);
      const uint table = offset / kPairSize * 2 + offset / 128 % 2;
      const uint entry = (Inverse ? kTables.inverseAes : kTables.aes)[offset / 256 % 256];
      reinterpret_cast<uvec4*>(shared)[i] = uvec4(__funnelshift_l(entry, entry, 8 * table));
    }
  }

  template <int Rounds>
  PXC_DEVICE_FN uvec4 firstTwoRounds(uvec4 block, const RoundKeys<Rounds>& keys) const {
    return round(round(block ^ keys.at[0], keys.at[1]), keys.at[2]);
  }

  template <int Rounds>
  PXC_DEVICE_FN uvec4 middleRounds(uvec4 s, const RoundKeys<Rounds>& keys) const {
    PXC_UNROLL
    for (int i = 3; i < Rounds; ++i) s = round(s, keys.at[i]);
    return s;
  }

  template <int Rounds>
  PXC_DEVICE_FN uvec4 laterRounds(uvec4 s, const RoundKeys<Rounds>& keys) const {
    return lastRound(middleRounds(s, keys), keys.at[Rounds]);
  }

  // The S-box of the lowest byte, as the last round of encryption looks it up.
  PXC_DEVICE_FN uint lastRoundLookUp(uint index) const { return lookUp<0, 0>(index) >> 8 & 0xff; }

  template <int Rounds>
  PXC_DEVICE_FN uvec4 encrypt(uvec4 block, const RoundKeys<Rounds>& keys) const {
    return laterRounds(firstTwoRounds(block, keys), keys);
  }

  template <int Count>
  PXC_DEVICE_FN void transform(uvec4 (&blocks)[Count], const AnyRoundKeys& keys) const {
    PXC_UNROLL
    for (uvec4& block : blocks) block = block ^ keys.at[0];
    PXC_UNROLL
    for (uint i = 1; i < 14; ++i) {
      if ((i == 10 || i == 12) && i == keys.rounds) break;
      PXC_UNROLL
      for (uvec4& block : blocks) block = round(block, keys.at[i]);
    }
    PXC_UNROLL
    for (uvec4& block : blocks) block = lastRound(block, keys.last);
  }

 private:
  template <int Table, int Byte>
  PXC_DEVICE_FN uint lookUp(uint word) const {
    const uint address = __byte_perm(word, laneOffset_, 0x5504 | Byte << 4);
    return *reinterpret_cast<const uint*>(shared_ + Table / 2 * kPairSize + Table % 2 * 128 + address);
  }

  static PXC_DEVICE_FN uint swapHalves(uint word) { return __byte_perm(word, 0, 0x1032); }

  PXC_DEVICE_FN uint column(uint a, uint b, uint c, uint d, uint key) const {
    if constexpr (TableCount == 4) {
      return lookUp<0, 0>(a) ^ lookUp<1, 1>(b) ^ lookUp<2, 2>(c) ^ lookUp<3, 3>(d) ^ key;
    } else {
      return lookUp<0, 0>(a) ^ lookUp<1, 1>(b) ^
             swapHalves(lookUp<0, 2>(c) ^ lookUp<1, 3>(d) ^ swapHalves(key));
    }
  }

  PXC_DEVICE_FN uvec4 round(uvec4 s, uvec4 key) const {
    if constexpr (Inverse) {
      return {column(s.x, s.w, s.z, s.y, key.x), column(s.y, s.x, s.w, s.z, key.y),
              column(s.z, s.y, s.x, s.w, key.z), column(s.w, s.z, s.y, s.x, key.w)};
    }
    return {column(s.x, s.y, s.z, s.w, key.x), column(s.y, s.z, s.w, s.x, key.y),
            column(s.z, s.w, s.x, s.y, key.z), column(s.w, s.x, s.y, s.z, key.w)};
  }

  // Byte 1 of the first table is the S-box.
  PXC_DEVICE_FN uint lastColumn(uint a, uint b, uint c, uint d) const {
    const uint low = __byte_perm(lookUp<0, 0>(a), lookUp<0, 1>(b), 0x0051);
    const uint high = __byte_perm(lookUp<0, 2>(c), lookUp<0, 3>(d), 0x0051);
    return __byte_perm(low, high, 0x5410);
  }

  // No byte of the inverse tables is the plain S-box, so their mixing is undone.
  PXC_DEVICE_FN uvec4 lastRound(uvec4 s, uvec4 key) const {
    if constexpr (Inverse) {
      s = round(s, uvec4(0));
      return key ^ uvec4(mixColumn(s.x), mixColumn(s.y), mixColumn(s.z), mixColumn(s.w));
    }
    return key ^ uvec4(lastColumn(s.x, s.y, s.z, s.w), lastColumn(s.y, s.z, s.w, s.x),
                       lastColumn(s.z, s.w, s.x, s.y), lastColumn(s.w, s.x, s.y, s.z));
  }

  const uint8_t* shared_;
  uint laneOffset_;
};

}  // namespace pxc::cuda
