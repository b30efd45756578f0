// The public constants of AES and SHA-256, from their definitions.
#pragma once

#include "engine/kernels/dialect.h"

namespace pxc::kernel {
namespace definitions {

constexpr uint timesTwo(uint byte) { return (byte << 1) ^ ((byte >> 7) * 0x11bU); }

constexpr uint product(uint a, uint b) {
  uint sum = 0;
  for (; b != 0; b >>= 1, a = timesTwo(a)) sum ^= a * (b & 1);
  return sum;
}

constexpr uint affine(uint byte) {
  const uint spread = byte ^ (byte << 1) ^ (byte << 2) ^ (byte << 3) ^ (byte << 4);
  return ((spread ^ (spread >> 8)) & 0xffU) ^ 0x63U;
}

constexpr uint column(uint byte) {
  return timesTwo(byte) | byte << 8 | byte << 16 | (timesTwo(byte) ^ byte) << 24;
}

constexpr bool isPrime(uint number) {
  for (uint divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return false;
  }
  return true;
}

// The first 32 bits after the point of a square or cube root, by Newton's method.
constexpr uint rootFraction(uint number, int degree) {
  double root = number;
  for (int step = 0; step < 40; ++step) {
    root = ((degree - 1) * root + number / (degree == 2 ? root : root * root)) / degree;
  }
  return static_cast<uint>((root - static_cast<uint>(root)) * 4294967296.0);
}

}  // namespace definitions

constexpr Tables makeTables() {
  using namespace definitions;
  Tables tables{};
  uint powersOfThree[255] = {1};
  for (uint i = 1; i < 255; ++i) powersOfThree[i] = timesTwo(powersOfThree[i - 1]) ^ powersOfThree[i - 1];
  tables.aes[0] = column(affine(0));
  for (uint i = 0; i < 255; ++i)
    tables.aes[powersOfThree[i]] = column(affine(powersOfThree[(255 - i) % 255]));

  for (uint byte = 0; byte < 256; ++byte) {
    tables.inverseAes[tables.aes[byte] >> 8 & 0xff] =
        product(byte, 14) | product(byte, 9) << 8 | product(byte, 13) << 16 | product(byte, 11) << 24;
  }

  for (uint number = 2, found = 0; found < 64; ++number) {
    if (!isPrime(number)) continue;
    if (found < 8) tables.sha256Start[found] = rootFraction(number, 2);
    tables.sha256Rounds[found++] = rootFraction(number, 3);
  }
  return tables;
}

}  // namespace pxc::kernel
