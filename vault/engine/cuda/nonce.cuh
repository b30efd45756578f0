// ECDSA's nonce: RFC 6979 with HMAC-SHA-256, and fresh bytes as section 3.6 allows. It is safe if either the
// generator or the arithmetic works correctly. Timing: no branch or address depends on a secret.
#pragma once

#include "vault/engine/cuda/hmac.cuh"

namespace pxc::cuda::vault {

template <int N>
class NonceGenerator : public Hmac {
 public:
  using Hmac::Hmac;

  // Returns the first candidate, which the caller checks. The digest has been reduced modulo the group's
  // order.
  PXC_DEVICE_FN WordArray<N> candidate(const WordArray<N>& secret, const WordArray<N>& digest,
                                       const Words& fresh) {
    Seed seed{};
    const WordArray<N> parts[] = {reversedBytes(secret), reversedBytes(digest)};
    PXC_UNROLL
    for (int i = 0; i < kSeedWords; ++i)
      seed.at[i] = i < 2 * N ? parts[i / N % 2].at[i % N] : fresh.at[(i - 2 * N) & 7];
    seed.at[kSeedWords] = 0x80;

    Words value = wordsOf(uvec4(0x01010101), uvec4(0x01010101));
    setKey({});
    PXC_ROLLED
    for (uint separator = 0; separator < 2; ++separator) {
      setKey(macOfSeed(value, separator, seed));
      value = macOf(value);
    }
    value = macOf(value);
    return reversedBytes(leadingWords<N>(value, N > 8 ? macOf(value) : Words{}));
  }

 private:
  static constexpr int kSeedWords = 2 * N + 8;
  // What follows the value and the separator in three blocks, before their last byte is cut off.
  using Seed = WordArray<40>;

  PXC_DEVICE_FN Words macOfSeed(const Words& value, uint separator, const Seed& seed) const {
    HashDigest state = keyedState();
    PXC_UNROLL
    for (int number = 0; number < 3; ++number) {
      HashBlock block;
      PXC_UNROLL
      for (int i = 0; i < 16; ++i) {
        const int at = 16 * number + i - 8;
        block.words[i] =
            at < 0 ? value.at[i] : seed.at[at] << 8 | (at == 0 ? separator : seed.at[at - 1] >> 24);
      }
      if (number == 2) block.words[15] = lengthWord(sizeof value + 1 + sizeof(uint) * kSeedWords);
      state = compressed(state, block);
    }
    return finish(state);
  }
};

}  // namespace pxc::cuda::vault
