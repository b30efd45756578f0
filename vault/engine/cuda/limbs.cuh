// Numbers in limbs of 52 bits, five to a lane, and the ways that lanes share one.
#pragma once

#include "vault/engine/cuda/words.cuh"

namespace pxc::cuda::vault {

constexpr int kLimbs = 5;
constexpr int kLimbBits = 52;
constexpr uint64_t kLimbMask = (uint64_t{1} << kLimbBits) - 1;

// A lane's 260 bits of a number.
struct Number {
  uint64_t limb[kLimbs];
};

// A number in the first `chunks` of a group of lanes, which is a power of two. The rest hold zeros.
struct LaneGroup {
  uint chunks;
  uint lanes;
  uint rank = laneId() & (lanes - 1);
  uint first = laneId() - rank;

  PXC_DEVICE_FN uint64_t from(uint64_t own, uint other) const { return shuffle64(own, first + other); }
  // Reads from the next lane up; the last lane gets the first one's value.
  PXC_DEVICE_FN uint64_t fromAbove(uint64_t own) const { return from(own, (rank + 1) & (lanes - 1)); }
  PXC_DEVICE_FN uint wordFrom(uint own, uint other) const { return shuffle(own, first + other); }
  // Reads from the next lane down; the first lane gets zero.
  PXC_DEVICE_FN uint fromBelow(uint own) const { return shuffle(own, laneId() - 1) & maskOf(rank != 0); }
};

PXC_DEVICE_FN uint64_t wideMask(uint mask) { return joined(mask, mask); }

PXC_DEVICE_FN Number chosen(uint mask, Number ifSet, const Number& otherwise) {
  PXC_UNROLL
  for (int i = 0; i < kLimbs; ++i)
    ifSet.limb[i] = (ifSet.limb[i] & wideMask(mask)) | (otherwise.limb[i] & ~wideMask(mask));
  return ifSet;
}

PXC_DEVICE_FN Number shuffled(Number number, uint lane) {
  PXC_UNROLL
  for (uint64_t& limb : number.limb) limb = shuffle64(limb, lane);
  return number;
}

PXC_DEVICE_FN bool isZero(const Number& x) {
  return (x.limb[0] | x.limb[1] | x.limb[2] | x.limb[3] | x.limb[4]) == 0;
}

// These two leave the limbs signed, and carry nothing.
PXC_DEVICE_FN Number operator+(Number a, const Number& b) {
  PXC_UNROLL
  for (int i = 0; i < kLimbs; ++i) a.limb[i] += b.limb[i];
  return a;
}

PXC_DEVICE_FN Number operator-(Number a, const Number& b) {
  PXC_UNROLL
  for (int i = 0; i < kLimbs; ++i) a.limb[i] -= b.limb[i];
  return a;
}

PXC_DEVICE_FN int64_t carryOf(uint64_t limb) { return static_cast<int64_t>(limb) >> kLimbBits; }

PXC_DEVICE_FN Number carriedInLane(Number x) {
  PXC_UNROLL
  for (int i = 0; i + 1 < kLimbs; ++i) {
    x.limb[i + 1] += carryOf(x.limb[i]);
    x.limb[i] &= kLimbMask;
  }
  return x;
}

// Each lane but the last hands on what its top limb holds beyond 52 bits.
PXC_DEVICE_FN Number carriedOneLane(const LaneGroup& group, Number x) {
  uint64_t& top = x.limb[kLimbs - 1];
  x.limb[0] += static_cast<int32_t>(group.fromBelow(static_cast<uint>(carryOf(top))));
  top &= group.rank + 1 == group.lanes ? ~uint64_t{0} : kLimbMask;
  return carriedInLane(x);
}

// Propagates all carries. Every limb ends with 52 bits, but the group's last, which keeps the sign.
PXC_DEVICE_FN Number normalized(const LaneGroup& group, Number x) {
  x = carriedInLane(x);
  PXC_ROLLED
  for (uint pass = 1; pass < group.lanes; ++pass) x = carriedOneLane(group, x);
  return x;
}

// The number must be normalized.
PXC_DEVICE_FN uint signMask(const LaneGroup& group, const Number& x) {
  return maskOf(group.wordFrom(highOf(x.limb[kLimbs - 1]), group.lanes - 1) >> 31 != 0);
}

// The 260 bits that start `shift` bits into the words, and run on into `next`. The shift is at most 60.
PXC_DEVICE_FN Number limbsOf(const Words& words, uint64_t next = 0, uint shift = 0) {
  uint64_t part[5] = {0, 0, 0, 0, next};
  PXC_UNROLL
  for (size_t i = 0; i < 4; ++i) part[i] = joined(words.at[2 * i], words.at[2 * i + 1]);
  PXC_UNROLL
  for (int i = 0; i < 4; ++i) part[i] = part[i] >> shift | part[i + 1] << 1 << (63 - shift);
  part[4] >>= shift;
  Number x{{part[0] & kLimbMask}};
  PXC_UNROLL
  for (int i = 1; i < kLimbs; ++i) x.limb[i] = (part[i - 1] >> (64 - 12 * i) | part[i] << 12 * i) & kLimbMask;
  return x;
}

// The inverse of limbsOf(): the top `shift` bits of `below`, and then the number's bits.
PXC_DEVICE_FN Words wordsOf(const Number& x, uint64_t below = 0, uint shift = 0) {
  Words words;
  PXC_UNROLL
  for (size_t i = 0; i < 4; ++i) {
    const uint64_t part = x.limb[i] >> 12 * i | x.limb[i + 1] << (kLimbBits - 12 * i);
    const uint64_t moved = part << shift | below >> 1 >> (63 - shift);
    words.at[2 * i] = lowOf(moved);
    words.at[2 * i + 1] = highOf(moved);
    below = part;
  }
  return words;
}

}  // namespace pxc::cuda::vault
