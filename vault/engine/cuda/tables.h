// The public constants of the vault's kernel.
#pragma once

#include <cstdint>

#include "engine/kernels/dialect.h"

namespace pxc::cuda::vault {

// A 256-bit number, low word first.
struct alignas(16) Words {
  uint32_t at[8];
};

struct CurveModulus {
  Words value;
  Words radixSquare;
  Words inverseExponent;
};

constexpr uint32_t kDigitBits = 4;
constexpr uint32_t kDigits = 256 / kDigitBits;

// Elements of P-256's field are in Montgomery's form, with a radix of 2^260.
struct VaultTables {
  CurveModulus field;
  CurveModulus order;
  Words one;
  Words b;
  // The x and y of the generator times each value of each digit. For a zero they are 0 and 1.
  Words multiples[kDigits][1 << kDigitBits][2];
  Words substitution[2][8];  // AES's S-box, and its inverse
  kernel::Tables sha256;
};

void computeTables(VaultTables& tables);

}  // namespace pxc::cuda::vault
