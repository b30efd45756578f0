// SHA-512's compression function (FIPS 180-4), for one lane. Timing: no branch or address depends on the
// text.
#pragma once

#include "vault/engine/cuda/words.cuh"

namespace pxc::cuda::vault {

struct Sha512State {
  uint64_t at[8];
};

// The bytes are in memory's order.
using Sha512Block = WordArray<32>;

PXC_DEVICE_FN uint64_t rotatedRight(uint64_t word, uint bits) { return word >> bits | word << (64 - bits); }

// NOLINTNEXTLINE(misc-use-anonymous-namespace): nvcc's host stub must not displace the emulator's code
static PXC_CALLED_FN Sha512State compressedSha512(const Sha512Tables* tables, Sha512State state,
                                                  Sha512Block block) {
  uint64_t w[16];
  PXC_UNROLL
  for (size_t i = 0; i < 16; ++i) w[i] = joined(swapBytes(block.at[2 * i + 1]), swapBytes(block.at[2 * i]));
  Sha512State v = state;
  // Sixteen rounds bring the words back to their registers, so that none has to be moved.
  PXC_ROLLED
  for (uint first = 0; first < 80; first += 16) {
    PXC_UNROLL
    for (uint t = 0; t < 16; ++t) {
      const auto [a, b, c, d, e, f, g, h] = v.at;
      const uint64_t t1 = h + (rotatedRight(e, 14) ^ rotatedRight(e, 18) ^ rotatedRight(e, 41)) +
                          ((e & f) ^ (~e & g)) + tables->rounds[first + t] + w[t];
      const uint64_t t2 =
          (rotatedRight(a, 28) ^ rotatedRight(a, 34) ^ rotatedRight(a, 39)) + ((a & b) ^ (a & c) ^ (b & c));
      v = {{t1 + t2, a, b, c, d + t1, e, f, g}};
      const uint64_t early = w[(t + 1) % 16];
      const uint64_t late = w[(t + 14) % 16];
      w[t] += (rotatedRight(early, 1) ^ rotatedRight(early, 8) ^ early >> 7) + w[(t + 9) % 16] +
              (rotatedRight(late, 19) ^ rotatedRight(late, 61) ^ late >> 6);
    }
  }
  PXC_UNROLL
  for (int i = 0; i < 8; ++i) state.at[i] += v.at[i];
  return state;
}

PXC_DEVICE_FN Sha512State startSha512(const Sha512Tables& tables) {
  Sha512State state;
  PXC_UNROLL
  for (int i = 0; i < 8; ++i) state.at[i] = tables.start[i];
  return state;
}

// Returns the first or the second 32 bytes of the digest.
PXC_DEVICE_FN Words digestHalf(const Sha512State& state, size_t half) {
  Words bytes;
  PXC_UNROLL
  for (size_t i = 0; i < 4; ++i) {
    bytes.at[2 * i] = swapBytes(highOf(state.at[4 * half + i]));
    bytes.at[2 * i + 1] = swapBytes(lowOf(state.at[4 * half + i]));
  }
  return bytes;
}

}  // namespace pxc::cuda::vault
