// Numbers of a few words, and the warp's operations on them.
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

// Returns 16 bytes of the words.
template <int N>
PXC_DEVICE_FN uvec4 blockAt(const WordArray<N>& words, size_t number) {
  return {words.at[4 * number], words.at[4 * number + 1], words.at[4 * number + 2], words.at[4 * number + 3]};
}

template <int N>
PXC_DEVICE_FN void setBlock(WordArray<N>& words, size_t number, uvec4 block) {
  words.at[4 * number] = block.x;
  words.at[4 * number + 1] = block.y;
  words.at[4 * number + 2] = block.z;
  words.at[4 * number + 3] = block.w;
}

// Returns the first N of the sixteen words.
template <int N>
PXC_DEVICE_FN WordArray<N> leadingWords(const Words& first, const Words& second) {
  WordArray<N> words;
  PXC_UNROLL
  for (int i = 0; i < N; ++i) words.at[i] = i < 8 ? first.at[i % 8] : second.at[i % 8];
  return words;
}

// Registers cannot be indexed, so this reads them all.
template <int N>
PXC_DEVICE_FN uint wordNumber(const WordArray<N>& words, uint index) {
  uint word = 0;
  PXC_UNROLL
  for (uint i = 0; i < N; ++i) word |= words.at[i] & maskOf(i == index);
  return word;
}

// Turns big-endian bytes into a number, or back.
template <int N>
PXC_DEVICE_FN WordArray<N> reversedBytes(const WordArray<N>& words) {
  WordArray<N> reversed;
  PXC_UNROLL
  for (int i = 0; i < N; ++i) reversed.at[i] = swapBytes(words.at[N - 1 - i]);
  return reversed;
}

template <int N>
PXC_DEVICE_FN WordArray<N> masked(WordArray<N> words, uint mask) {
  PXC_UNROLL
  for (uint& word : words.at) word &= mask;
  return words;
}

template <int N>
PXC_DEVICE_FN WordArray<N> chosen(uint mask, WordArray<N> ifSet, const WordArray<N>& otherwise) {
  PXC_UNROLL
  for (int i = 0; i < N; ++i) ifSet.at[i] = choose(mask, ifSet.at[i], otherwise.at[i]);
  return ifSet;
}

template <int N>
PXC_DEVICE_FN WordArray<N> shuffled(WordArray<N> words, uint lane) {
  PXC_UNROLL
  for (uint& word : words.at) word = shuffle(word, lane);
  return words;
}

PXC_DEVICE_FN uvec4 shuffled(uvec4 block, uint lane) {
  return {shuffle(block.x, lane), shuffle(block.y, lane), shuffle(block.z, lane), shuffle(block.w, lane)};
}

template <int N>
PXC_DEVICE_FN bool areEqual(const WordArray<N>& a, const WordArray<N>& b) {
  uint difference = 0;
  PXC_UNROLL
  for (int i = 0; i < N; ++i) difference |= a.at[i] ^ b.at[i];
  return difference == 0;
}

PXC_DEVICE_FN bool areEqual(uvec4 a, uvec4 b) {
  const uvec4 difference = a ^ b;
  return (difference.x | difference.y | difference.z | difference.w) == 0;
}

template <int N>
PXC_DEVICE_FN bool isZero(const WordArray<N>& words) {
  return areEqual(words, {});
}

// Zeroes the bytes of a block at `offset` that lie past `size`.
PXC_DEVICE_FN uvec4 within(uvec4 block, uint offset, uint size) {
  const auto kept = [&](uint word) {
    const uint at = offset + 4 * word;
    return at + 4 <= size ? ~0U : at < size ? ~(~0U << 8 * (size - at)) : 0U;
  };
  return block & uvec4(kept(0), kept(1), kept(2), kept(3));
}

// Returns the block at `offset` of a message that is followed by SHA-2's padding, without its length.
PXC_DEVICE_FN uvec4 loadPadded(const uint8_t* message, uint offset, uint size) {
  const auto marker = [&](uint word) { return size / 4 == offset / 4 + word ? 0x80U << 8 * (size % 4) : 0U; };
  return within(offset < size ? load(message + offset) : uvec4(0), offset, size) ^
         uvec4(marker(0), marker(1), marker(2), marker(3));
}

template <int N = 8>
PXC_DEVICE_FN WordArray<N> loadWords(const uint8_t* bytes) {
  WordArray<N> words;
  PXC_UNROLL
  for (size_t i = 0; i < N / 4; ++i) setBlock(words, i, load(bytes + 16 * i));
  return words;
}

template <int N>
PXC_DEVICE_FN void storeWords(uint8_t* bytes, const WordArray<N>& words) {
  PXC_UNROLL
  for (size_t i = 0; i < N / 4; ++i) store(bytes + 16 * i, blockAt(words, i));
}

template <int N = 8>
PXC_DEVICE_FN WordArray<N> loadBigEndian(const uint8_t* bytes) {
  return reversedBytes(loadWords<N>(bytes));
}

template <int N>
PXC_DEVICE_FN void storeBigEndian(uint8_t* bytes, const WordArray<N>& number) {
  storeWords(bytes, reversedBytes(number));
}

}  // namespace pxc::cuda::vault
