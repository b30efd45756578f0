// ECDSA's nonce: RFC 6979 with HMAC-SHA-256, and fresh bytes as section 3.6 allows. It is safe if either the
// generator or the arithmetic works correctly. Timing: no branch or address depends on a secret.
#pragma once

#include "vault/engine/cuda/hmac.cuh"

namespace pxc::cuda::vault {

class NonceGenerator : public HmacSteps {
 public:
  using HmacSteps::HmacSteps;

  // Returns the first candidate, which the caller checks. Each argument is 32 bytes in memory order, and the
  // digest has been reduced modulo the group's order.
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
  // The first 32 of the 33 bytes that start with `lead`.
  static PXC_DEVICE_FN Words prepended(uint lead, const Words& bytes) {
    Words moved;
    PXC_UNROLL
    for (int i = 0; i < 8; ++i) moved.at[i] = bytes.at[i] << 8 | (i == 0 ? lead : bytes.at[i - 1] >> 24);
    return moved;
  }

  // Computes the HMAC of the value alone or, if `isKeying`, of the value, the separator and the three other
  // inputs. One loop takes the inner hash's blocks and the outer's, so that there is one copy of SHA-256.
  PXC_DEVICE_FN Words hmac(const Words& key, Words value, bool isKeying, uint separator, const Words& secret,
                           const Words& digest, const Words& fresh) {
    const uint outerStart = isKeying ? 4 : 2;
    HashDigest state = startHash();
    PXC_ROLLED
    for (uint number = 0; number < outerStart + 2; ++number) {
      HashBlock block;
      if (number == 0) {
        block = keyBlock(key, kInnerPad);
      } else if (number == outerStart) {
        value = bytesOf(state);
        state = startHash();
        block = keyBlock(key, kOuterPad);
      } else if (number > outerStart || !isKeying) {
        block = lastBlock(value, 0x80, 32);
      } else if (number == 1) {
        block = blockOf(value, prepended(separator, secret));
      } else if (number == 2) {
        block = blockOf(prepended(secret.at[7] >> 24, digest), prepended(digest.at[7] >> 24, fresh));
      } else {
        block = lastBlock({{fresh.at[7] >> 24 | 0x8000}}, 0, 129);
      }
      state = hashBlock(state, block);
    }
    return bytesOf(state);
  }
};

}  // namespace pxc::cuda::vault
