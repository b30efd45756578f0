// The steps of HMAC-SHA-256, for classes that lay out their own texts.
#pragma once

#include "vault/engine/cuda/words.cuh"

namespace pxc::cuda::vault {

class HmacSteps {
 public:
  PXC_DEVICE_FN explicit HmacSteps(const Tables& constants) : tables(constants) {}

 protected:
  static constexpr uint kInnerPad = 0x36363636;
  static constexpr uint kOuterPad = 0x5c5c5c5c;

  const Tables& tables;  // NOLINT(readability-identifier-naming): sha256.inc names it

// Sixteen rounds bring SHA-256's words back to their registers, so that none has to be moved.
#ifdef __CUDACC__
#pragma push_macro("PXC_ROLLED")
#undef PXC_ROLLED
#define PXC_ROLLED _Pragma("unroll 16")
#endif
#include "engine/kernels/sha256.inc"
#ifdef __CUDACC__
#pragma pop_macro("PXC_ROLLED")
#endif

  PXC_DEVICE_FN HashDigest compressed(const HashDigest& state, const HashBlock& block) const {
    return compressedWith(&tables, state, block);
  }

  static PXC_DEVICE_FN HashBlock blockOf(const Words& first, const Words& second) {
    HashBlock block;
    PXC_UNROLL
    for (int i = 0; i < 8; ++i) {
      block.words[i] = first.at[i];
      block.words[8 + i] = second.at[i];
    }
    return block;
  }

  static PXC_DEVICE_FN HashBlock keyBlock(const Words& key, uint pad, const Words& restOfKey = {}) {
    HashBlock block = blockOf(key, restOfKey);
    PXC_UNROLL
    for (uint& word : block.words) word ^= pad;
    return block;
  }

  // The last word of a message of `size` bytes that follows the key's block.
  static PXC_DEVICE_FN uint lengthWord(uint size) { return swapBytes(8 * (64 + size)); }

  // Builds the last block of a message of `size` bytes that follows the key's block. The given words must end
  // with the padding's 0x80.
  static PXC_DEVICE_FN HashBlock lastBlock(const Words& first, uint next, uint size) {
    return blockOf(first, {{next, 0, 0, 0, 0, 0, 0, lengthWord(size)}});
  }

  static PXC_DEVICE_FN Words bytesOf(const HashDigest& state) {
    Words bytes;
    PXC_UNROLL
    for (int i = 0; i < 8; ++i) bytes.at[i] = swapBytes(state.words[i]);
    return bytes;
  }

 private:
  static PXC_CALLED_FN HashDigest compressedWith(const Tables* constants, HashDigest state, HashBlock block) {
    return HmacSteps(*constants).hashBlock(state, block);
  }
};

}  // namespace pxc::cuda::vault
