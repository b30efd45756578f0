// Modular powers. `one`, the base and the result are in Montgomery's form, and each lane of a group has 256
// bits of a secret exponent.
//
// Timing: no branch or address depends on a secret.
#pragma once

#include "vault/engine/cuda/folding.cuh"
#include "vault/engine/cuda/power_table.cuh"

namespace pxc::cuda::vault {

// A table for four bits does not fit in the registers.
constexpr uint kWindowBits = 3;

// Shifts the exponent up, and returns the bits that leave it.
PXC_DEVICE_FN uint takeTop(const LaneGroup& group, Words& exponent, uint bits) {
  const uint top = exponent.at[7] >> (32 - bits);
  PXC_UNROLL
  for (int i = 7; i > 0; --i) exponent.at[i] = exponent.at[i] << bits | exponent.at[i - 1] >> (32 - bits);
  exponent.at[0] = exponent.at[0] << bits | group.fromBelow(top);
  return group.wordFrom(top, group.chunks - 1);
}

// The result is not fully reduced: see FoldingModulus::fastProduct.
PXC_DEVICE_FN Number windowedPower(const Modulus& modulus, const Number& one, const Number& base,
                                   Words exponent) {
  PowerTable<Number, kWindowBits> table;
  Number x = one;
  PXC_ROLLED
  for (uint i = 0; i < 1U << kWindowBits; ++i) {
    if (i > 0) x = modulus.product(x, base);
    table.push(x);
  }

  const FoldingModulus fast(modulus, table.at(0));
  const uint bits = 256 * modulus.group().chunks;
  const uint windows = (bits - 1) / kWindowBits;
  x = table.at(takeTop(modulus.group(), exponent, bits - windows * kWindowBits));
  PXC_ROLLED
  for (uint window = 0; window < windows; ++window) {
    PXC_ROLLED
    for (uint i = 0; i < kWindowBits; ++i) x = fast.fastSquare(x);
    x = fast.fastProduct(x, table.at(takeTop(modulus.group(), exponent, kWindowBits)));
  }
  return x;
}

// Right-to-left binary exponentiation, which takes a quarter less time on twice the lanes. One lane group
// only squares. A second, which lies `distance` lanes above and has the same numbers, multiplies those
// squares together. Both get the result.
PXC_DEVICE_FN Number rightToLeftPower(const Modulus& modulus, const Number& one, const Number& base,
                                      Words exponent, uint distance) {
  const bool isSquaring = (laneId() & distance) == 0;
  const uint squaringLane = laneId() & ~distance;
  Number x = chosen(maskOf(isSquaring), base, one);
  PXC_ROLLED
  for (uint word = 0; word < 8 * modulus.group().chunks; ++word) {
    const uint bits = modulus.group().wordFrom(exponent.at[0], word / 8) | maskOf(isSquaring);
    exponent = wordsOf({exponent.at[1], exponent.at[2], exponent.at[3], exponent.at[4]},
                       {exponent.at[5], exponent.at[6], exponent.at[7], exponent.at[0]});
    PXC_ROLLED
    for (uint bit = 0; bit < 32; ++bit)
      x = modulus.fastProduct(x, chosen(maskOf((bits >> bit & 1) != 0), shuffled(x, squaringLane), one));
  }
  return shuffled(x, squaringLane | distance);
}

// Its time depends on the exponents in the warp, which are public.
PXC_DEVICE_FN Number publicPower(const Modulus& modulus, const Number& one, const Number& base,
                                 uint exponent) {
  Number x = one;
  PXC_ROLLED
  for (int bit = 31; bit >= 0; --bit) {
    const bool isSet = (exponent >> bit & 1) != 0;
    if (ballot(exponent >> bit > 1) != 0) x = modulus.fastSquare(x);
    if (ballot(isSet) != 0) x = modulus.product(x, chosen(maskOf(isSet), base, one));
  }
  return x;
}

}  // namespace pxc::cuda::vault
