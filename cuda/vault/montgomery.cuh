// Arithmetic modulo an odd number, in Montgomery's form, for RSA and P-256.
//
// Layout: a lane holds 256 bits of the modulus in 260, so the radix is at least 16 times the modulus, and a
// product needs no final subtraction. A power's table stays in registers.
// Bound: the double-precision pipe, at three instructions for each product of limbs.
// Timing: no branch or address depends on a number. Each lookup reads the whole table.
#pragma once

#include <type_traits>

#include "cuda/vault/products.cuh"

namespace pxc::cuda::vault {

// Compact code is for what runs too seldom to earn its room in the instruction cache.
enum class Code { Fast, Compact };

template <typename Group>
class Modulus {
 public:
  PXC_DEVICE_FN Modulus(const Group& group, const Number& value) : group_(group), value_(value) {
    // Each of Newton's steps doubles the three bits that an odd number is its own inverse to.
    uint64_t inverse = value.limb[0];
    PXC_UNROLL
    for (int step = 0; step < 5; ++step) inverse *= 2 - value.limb[0] * inverse;
    negatedInverse_ = 0 - inverse;
  }

  PXC_DEVICE_FN Number value() const { return value_.number(); }
  PXC_DEVICE_FN Number plainOne() const { return {{group_.rank == 0 ? 1U : 0U}}; }

  // Below ab / radix + the modulus. A lane's top limb may be 2^52 itself, in the result and in the factors.
  template <Code Kind = Code::Compact>
  PXC_DEVICE_FN Number product(const Number& first, const Number& second) const {
    const Factors a(first);
    Factors b(second);
    Columns<2> columns({});
    if constexpr (Kind == Code::Fast) {
      PXC_ROLLED
      for (uint chunk = 0; chunk < group_.chunks; ++chunk) {
        PXC_UNROLL
        for (const Products::Factor limb : b.limb) step(columns, a, factorFrom(limb, chunk));
      }
    } else {
      PXC_ROLLED
      for (uint row = 0; row < kLimbs * group_.chunks; ++row)
        step(columns, a, factorFrom(rotate(b), row / kLimbs));
    }
    const Number result = carriedInLane(columns.uncarried());
    return std::is_same_v<Group, Solo> ? result : carriedOneLane(group_, result);
  }

  // For a number from 0 to twice the modulus, carried or not.
  PXC_DEVICE_FN Number reduced(const Number& x) const {
    const Number less = settled(group_, x - value());
    return chosen(signMask(group_, less), settled(group_, x), less);
  }

  // Out of Montgomery's form, and below the modulus.
  PXC_DEVICE_FN Number plain(const Number& x) const { return reduced(product(x, plainOne())); }

  // Each lane has 256 bits of the exponent. `one` and the base are in Montgomery's form.
  template <uint WindowBits>
  PXC_DEVICE_FN Number power(const Number& one, const Number& base, Words exponent) const {
    Number table[1 << WindowBits] = {};
    Number latest = one;
    PXC_ROLLED
    for (uint i = 0; i < 1U << WindowBits; ++i) {
      if (i > 0) latest = product(latest, base);
      // Registers have no index, so the entries move instead.
      PXC_UNROLL
      for (uint j = 0; j + 1 < 1U << WindowBits; ++j) table[j] = table[j + 1];
      table[(1 << WindowBits) - 1] = latest;
    }

    const uint windows = (256 * group_.chunks - 1) / WindowBits;
    Number x = lookUp(table, takeTop(exponent, 256 * group_.chunks - windows * WindowBits));
    PXC_ROLLED
    for (uint i = 0; i < windows * (WindowBits + 1); ++i) {
      Number factor = x;
      if (i % (WindowBits + 1) == WindowBits) factor = lookUp(table, takeTop(exponent, WindowBits));
      x = product<Code::Fast>(x, factor);
    }
    return x;
  }

  // Its time depends on the exponents in the warp, which are public.
  PXC_DEVICE_FN Number publicPower(const Number& one, const Number& base, uint exponent) const {
    Number x = one;
    PXC_ROLLED
    for (int bit = 31; bit >= 0; --bit) {
      const bool isSet = (exponent >> bit & 1) != 0;
      if (ballot(exponent >> bit > 1) != 0) x = product(x, x);
      if (ballot(isSet) != 0) x = product(x, chosen(maskOf(isSet), base, one));
    }
    return x;
  }

 private:
  PXC_DEVICE_FN Products::Factor factorFrom(Products::Factor own, uint rank) const {
    return Products::fromRaw(group_.from(Products::rawOf(own), rank));
  }

  static PXC_DEVICE_FN Products::Factor rotate(Factors& factors) {
    const Products::Factor first = factors.limb[0];
    PXC_UNROLL
    for (int i = 0; i + 1 < kLimbs; ++i) factors.limb[i] = factors.limb[i + 1];
    return factors.limb[kLimbs - 1] = first;
  }

  // The first lane's lowest limb ends as zero, which is what the last lane must take in.
  PXC_DEVICE_FN void step(Columns<2>& columns, const Factors& a, Products::Factor b) const {
    columns.addRow(a, b);
    columns.addRow(value_, Products::factorOf(group_.from(columns.lowestTimes(negatedInverse_), 0)));
    columns.shift(std::is_same_v<Group, Solo> ? 0 : group_.fromAbove(columns.lowest()));
  }

  PXC_DEVICE_FN uint takeTop(Words& exponent, uint bits) const {
    const uint top = exponent.at[7] >> (32 - bits);
    PXC_UNROLL
    for (int i = 7; i > 0; --i) exponent.at[i] = exponent.at[i] << bits | exponent.at[i - 1] >> (32 - bits);
    exponent.at[0] = exponent.at[0] << bits | group_.fromBelow(top);
    return group_.wordFrom(top, group_.chunks - 1);
  }

  template <uint Size>
  static PXC_DEVICE_FN Number lookUp(const Number (&table)[Size], uint index) {
    Number found = table[0];
    PXC_UNROLL
    for (uint i = 1; i < Size; ++i) found = chosen(maskOf(index == i), table[i], found);
    return found;
  }

  Group group_;
  Factors value_;
  uint64_t negatedInverse_;
};

}  // namespace pxc::cuda::vault
