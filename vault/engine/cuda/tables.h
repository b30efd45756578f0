// The public constants of the vault's kernel.
#pragma once

#include <cstdint>

#include "engine/kernels/dialect.h"

namespace pxc::cuda::vault {

// A number of N words, low word first.
template <int N>
struct alignas(16) WordArray {
  uint32_t at[N];
};
using Words = WordArray<8>;

// Montgomery's radix is 2^(32 N).
template <int N>
struct PrimeTables {
  WordArray<N> value;
  WordArray<N> one;  // the radix
  WordArray<N> radixSquare;
  WordArray<N> inverseExponent;
  uint32_t negatedInverse;  // modulo 2^32
};

constexpr uint32_t kDigitBits = 4;

// Elements of the field are in Montgomery's form.
template <int N>
struct CurveTables {
  static constexpr uint32_t kDigits = 32 * N / kDigitBits;

  PrimeTables<N> field;
  PrimeTables<N> order;
  WordArray<N> coefficient;  // b, or 2d of an Edwards curve
  // The x and y of the generator times each value of each digit. For a zero they are 0 and 1.
  WordArray<N> multiples[kDigits][1 << kDigitBits][2];
};

struct Sha512Tables {
  uint64_t start[8];
  uint64_t rounds[80];
};

struct VaultTables {
  CurveTables<8> p256;
  CurveTables<12> p384;
  CurveTables<8> ed25519;
  Words substitution[2][8];  // AES's S-box, and its inverse
  kernel::Tables sha256;
  Sha512Tables sha512;
  // What HKDF hashes to expand an age stanza's wrap key, and SHA-256's first byte of padding.
  Words stanzaInfo;
  uint32_t stanzaInfoSize;
};

void computeTables(VaultTables& tables);

}  // namespace pxc::cuda::vault
