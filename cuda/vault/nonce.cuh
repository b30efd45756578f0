// ECDSA's nonce: RFC 6979 with HMAC-SHA-256, and fresh bytes as section 3.6 allows. It is safe if either the
// generator or the arithmetic is sound. Timing: no branch or address depends on a secret.
#pragma once

#include "cuda/vault/words.cuh"

namespace pxc::cuda::vault {

class NonceMaker {
 public:
  PXC_DEVICE_FN explicit NonceMaker(const Tables& constants) : tables(constants) {}

  // Each is 32 bytes in memory's order. The digest has been reduced modulo the group's order. It gives the
  // first candidate, which the caller checks.
  PXC_DEVICE_FN Words candidate(const Words& secret, const Words& digest, const Words& fresh) {
    Words key{};
    Words value = wordsOf(uvec4(0x01010101), uvec4(0x01010101));
    // Steps d to h. The even ones, but the last, make a new key.
    PXC_ROLLED
    for (uint step = 0; step < 5; ++step) {
      const bool isKeying = step == 0 || step == 2;
      const Words mac = hmac(key, value, isKeying, step / 2, secret, digest, fresh);
      key = isKeying ? mac : key;
      value = isKeying ? value : mac;
    }
    return value;
  }

 private:
  const Tables& tables;  // NOLINT(readability-identifier-naming): sha256.inc names it

// Sixteen rounds bring SHA-256's words back to their registers, so that none has to be moved.
#ifdef __CUDACC__
#pragma push_macro("PXC_ROLLED")
#undef PXC_ROLLED
#define PXC_ROLLED _Pragma("unroll 16")
#endif
#include "core/kernel/sha256.inc"
#ifdef __CUDACC__
#pragma pop_macro("PXC_ROLLED")
#endif

  static PXC_DEVICE_FN HashBlock blockOf(const Words& first, const Words& second) {
    HashBlock block;
    PXC_UNROLL
    for (int i = 0; i < 8; ++i) {
      block.words[i] = first.at[i];
      block.words[8 + i] = second.at[i];
    }
    return block;
  }

  static PXC_DEVICE_FN HashBlock keyBlock(const Words& key, uint pad) {
    HashBlock block = blockOf(key, {});
    PXC_UNROLL
    for (uint& word : block.words) word ^= pad;
    return block;
  }

  // The last block of a text of that many bytes, after the key's block. Its words end with the padding's
  // 0x80.
  static PXC_DEVICE_FN HashBlock lastBlock(const Words& first, uint next, uint size) {
    return blockOf(first, {{next, 0, 0, 0, 0, 0, 0, swapBytes(8 * (64 + size))}});
  }

  // The first 32 of the 33 bytes that start with `lead`.
  static PXC_DEVICE_FN Words behind(uint lead, const Words& bytes) {
    Words moved;
    PXC_UNROLL
    for (int i = 0; i < 8; ++i) moved.at[i] = bytes.at[i] << 8 | (i == 0 ? lead : bytes.at[i - 1] >> 24);
    return moved;
  }

  PXC_DEVICE_FN Words bytesOf(const HashDigest& state) {
    const HashDigest digest = finishHash(state);
    Words bytes;
    PXC_UNROLL
    for (int i = 0; i < 8; ++i) bytes.at[i] = digest.words[i];
    return bytes;
  }

  // Of the value alone, or of the value, the separator and the three others. One loop takes the inner hash's
  // blocks and the outer's, so that there is one copy of SHA-256.
  PXC_DEVICE_FN Words hmac(const Words& key, Words value, bool isKeying, uint separator, const Words& secret,
                           const Words& digest, const Words& fresh) {
    const uint outerStart = isKeying ? 4 : 2;
    HashDigest state = startHash();
    PXC_ROLLED
    for (uint number = 0; number < outerStart + 2; ++number) {
      HashBlock block;
      if (number == 0) {
        block = keyBlock(key, 0x36363636);
      } else if (number == outerStart) {
        value = bytesOf(state);
        state = startHash();
        block = keyBlock(key, 0x5c5c5c5c);
      } else if (number > outerStart || !isKeying) {
        block = lastBlock(value, 0x80, 32);
      } else if (number == 1) {
        block = blockOf(value, behind(separator, secret));
      } else if (number == 2) {
        block = blockOf(behind(secret.at[7] >> 24, digest), behind(digest.at[7] >> 24, fresh));
      } else {
        block = lastBlock({{fresh.at[7] >> 24 | 0x8000}}, 0, 129);
      }
      state = hashBlock(state, block);
    }
    return bytesOf(state);
  }
};

}  // namespace pxc::cuda::vault
