// Numbers of 256 bits, and the warp's operations on them.
#pragma once

#include <cstddef>

#include "vault/engine/cuda/intrinsics.cuh"
#include "vault/engine/cuda/tables.h"

namespace pxc::cuda::vault {

using namespace kernel;

PXC_DEVICE_FN uint choose(uint mask, uint ifSet, uint otherwise) {
  return (ifSet & mask) | (otherwise & ~mask);
}
PXC_DEVICE_FN uint64_t joined(uint low, uint high) { return uint64_t{high} << 32 | low; }
PXC_DEVICE_FN uint lowOf(uint64_t value) { return static_cast<uint>(value); }
PXC_DEVICE_FN uint highOf(uint64_t value) { return static_cast<uint>(value >> 32); }

PXC_DEVICE_FN uint64_t shuffle64(uint64_t own, uint lane) {
  const uint low = shuffle(lowOf(own), lane);
  return joined(low, shuffle(highOf(own), lane));
}

PXC_DEVICE_FN Words wordsOf(uvec4 low, uvec4 high) {
  return {{low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w}};
}

PXC_DEVICE_FN uvec4 halfOf(const Words& words, size_t half) {
  return {words.at[4 * half], words.at[4 * half + 1], words.at[4 * half + 2], words.at[4 * half + 3]};
}

// Turns big-endian bytes into a number, or back.
PXC_DEVICE_FN Words reversedBytes(const Words& words) {
  Words reversed;
  PXC_UNROLL
  for (int i = 0; i < 8; ++i) reversed.at[i] = swapBytes(words.at[7 - i]);
  return reversed;
}

PXC_DEVICE_FN Words masked(Words words, uint mask) {
  PXC_UNROLL
  for (uint& word : words.at) word &= mask;
  return words;
}

PXC_DEVICE_FN Words shuffled(Words words, uint lane) {
  PXC_UNROLL
  for (uint& word : words.at) word = shuffle(word, lane);
  return words;
}

PXC_DEVICE_FN Words loadBigEndian(const uint8_t* bytes) {
  return reversedBytes(wordsOf(load(bytes), load(bytes + 16)));
}

PXC_DEVICE_FN void storeBigEndian(uint8_t* bytes, const Words& number) {
  const Words reversed = reversedBytes(number);
  store(bytes, halfOf(reversed, 0));
  store(bytes + 16, halfOf(reversed, 1));
}

}  // namespace pxc::cuda::vault
