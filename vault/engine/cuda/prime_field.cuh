// Arithmetic modulo a curve's prime or its order, in Montgomery's form.
//
// Layout: a lane holds a whole number, in N words. Bound: the integer multiplier, for 2 N^2 + N products of
// words. Timing: no branch or address depends on a number.
#pragma once

#include "vault/engine/cuda/power_table.cuh"

namespace pxc::cuda::vault {

// Returns the carry.
template <int N>
PXC_DEVICE_FN uint addTo(WordArray<N>& a, const WordArray<N>& b) {
  CarryChain chain;
  PXC_UNROLL
  for (int i = 0; i < N; ++i) a.at[i] = chain.add(a.at[i], b.at[i]);
  return chain.add(0, 0);
}

// `top` is the word above a's. Returns what is left of it, which is all ones if the difference is negative.
template <int N>
PXC_DEVICE_FN uint subtractFrom(WordArray<N>& a, const WordArray<N>& b, uint top = 0) {
  BorrowChain chain;
  PXC_UNROLL
  for (int i = 0; i < N; ++i) a.at[i] = chain.subtract(a.at[i], b.at[i]);
  return chain.subtract(top, 0);
}

template <int N>
PXC_DEVICE_FN bool isBelow(WordArray<N> a, const WordArray<N>& b) {
  return subtractFrom(a, b) != 0;
}

// With its top word, x must be below twice the modulus.
template <int N>
PXC_DEVICE_FN WordArray<N> reducedOnce(const WordArray<N>& x, uint top, const WordArray<N>& modulus) {
  WordArray<N> less = x;
  const uint isNegative = subtractFrom(less, modulus, top);
  return chosen(isNegative, x, less);
}

// Product scanning, with the reduction in the same columns. One of the factors must be below the modulus.
template <int N>
PXC_CALLED_FN WordArray<N> montgomeryProduct(WordArray<N> a, WordArray<N> b, WordArray<N> modulus,
                                             uint negatedInverse) {
  WordArray<N> quotient;
  WordArray<N> result;
  uint low = 0;
  uint middle = 0;
  PXC_UNROLL
  for (int column = 0; column < 2 * N; ++column) {
    uint high = 0;
    PXC_UNROLL
    for (int i = 0; i < N; ++i) {
      if (i > column || column - i >= N) continue;
      accumulate(low, middle, high, a.at[i], b.at[column - i]);
      if (i == column) quotient.at[i] = low * negatedInverse;
      accumulate(low, middle, high, quotient.at[i], modulus.at[column - i]);
    }
    if (column >= N) result.at[column - N] = low;
    low = middle;
    middle = high;
  }
  return reducedOnce(result, low, modulus);
}

// Every result is fully reduced. The prime is read from the tables, and may differ from lane to lane. It must
// not be a constant in the code: with words of 0, 1 and -1 as factors, nvcc 13.3 gives wrong products.
template <int N>
class PrimeField {
 public:
  using Element = WordArray<N>;

  PXC_DEVICE_FN explicit PrimeField(const PrimeTables<N>& tables)
      : tables_(tables), modulus_(tables.value), negatedInverse_(tables.negatedInverse) {}

  PXC_DEVICE_FN Element times(const Element& a, const Element& b) const {
    return montgomeryProduct(a, b, modulus_, negatedInverse_);
  }
  PXC_DEVICE_FN Element plus(Element a, const Element& b) const {
    const uint carry = addTo(a, b);
    return reducedOnce(a, carry, modulus_);
  }
  PXC_DEVICE_FN Element minus(Element a, const Element& b) const {
    const uint isNegative = subtractFrom(a, b);
    addTo(a, masked(modulus_, isNegative));
    return a;
  }

  // These three take any number of N words.
  PXC_DEVICE_FN Element reduced(const Element& x) const { return times(x, tables_.one); }
  PXC_DEVICE_FN Element toMontgomery(const Element& x) const { return times(x, tables_.radixSquare); }
  PXC_DEVICE_FN Element fromMontgomery(const Element& x) const { return times(x, {{1}}); }

  // This is Fermat's little theorem, so zero gives zero.
  PXC_DEVICE_FN Element inverseOf(const Element& base) const {
    PowerTable<Element, kWindowBits> table;
    Element x = tables_.one;
    PXC_ROLLED
    for (uint i = 0; i < 1U << kWindowBits; ++i) {
      if (i > 0) x = times(x, base);
      table.push(x);
    }
    constexpr int kTopWindow = (32 * N - 1) / kWindowBits;
    x = table.at(exponentWindow(kTopWindow));
    PXC_ROLLED
    for (int window = kTopWindow - 1; window >= 0; --window) {
      const uint digit = exponentWindow(window);
      PXC_ROLLED
      for (uint i = 0; i < kWindowBits; ++i) x = times(x, x);
      x = times(x, table.at(digit));
    }
    return x;
  }

  // This takes a quarter less time, on two lanes that are `distance` apart and have the same base. The lower
  // one only squares, and the upper one multiplies those squares together. Both get the result.
  PXC_DEVICE_FN Element inverseOnTwoLanes(const Element& base, uint distance) const {
    const uint isSquaring = maskOf((laneId() & distance) == 0);
    const Element one = tables_.one;
    Element x = chosen(isSquaring, base, one);
    PXC_ROLLED
    for (uint word = 0; word < N; ++word) {
      const uint bits = tables_.inverseExponent.at[word] | isSquaring;
      PXC_ROLLED
      for (uint bit = 0; bit < 32; ++bit)
        x = times(x, chosen(maskOf((bits >> bit & 1) != 0), shuffled(x, laneId() & ~distance), one));
    }
    return shuffled(x, laneId() | distance);
  }

 private:
  // With a larger table for P-384 the compiler runs short of registers, and schedules RSA at half the speed.
  static constexpr uint kWindowBits = N <= 8 ? 3 : 2;

  PXC_DEVICE_FN uint exponentWindow(uint window) const {
    const uint word = window * kWindowBits / 32;
    const uint* words = tables_.inverseExponent.at;
    return lowOf(joined(words[word], word + 1 < N ? words[word + 1] : 0) >> window * kWindowBits % 32) &
           ((1 << kWindowBits) - 1);
  }

  const PrimeTables<N>& tables_;
  Element modulus_;
  uint negatedInverse_;
};

}  // namespace pxc::cuda::vault
