// The master key, the generator's seed and the page key. A warp holds them in one register, a word to a lane.
#pragma once

#include "vault/engine/cuda/words.cuh"

namespace pxc::cuda::vault {

#include "engine/kernels/chacha_rounds.inc"

// The position is the counter, and then the nonce.
PXC_DEVICE_FN ChaChaState chaChaBlock(const Words& key, uvec4 position) {
  const ChaChaState start{chaChaConstant(), blockAt(key, 0), blockAt(key, 1), position};
  ChaChaState state = start;
  PXC_ROLLED
  for (int i = 0; i < 10; ++i) state = doubleRound(state);
  return stateSum(state, start);
}

class Secrets {
 public:
  // Lanes 0 to 7 have the master key, 8 to 15 the seed, 16 to 23 the page key, and 24 to 31 the next master
  // key or zeros. Under one seed, no two threads may reach the same number and count of draws.
  PXC_DEVICE_FN Secrets(uint word, uint thread, uint64_t draws = 0)
      : word_(word), thread_(thread), draws_(draws) {}

  PXC_DEVICE_FN bool areHeld() const { return ballot(word_ != 0) != 0; }
  PXC_DEVICE_FN void overwrite(uint zero) { word_ = zero; }

  PXC_DEVICE_FN bool hasNextMaster() const { return ballot(word_ != 0) >> 24 != 0; }
  // Returns secrets that serve only for wrapping. If `isNext`, their master key is the next one.
  PXC_DEVICE_FN Secrets wrappingKey(bool isNext) const {
    return {shuffle(word_, laneId() + (isNext ? 24 : 0)), thread_};
  }

  // The nonce is in x, y and z.
  PXC_DEVICE_FN ChaChaState masterBlock(uvec4 nonce, uint counter) const {
    return keystream(0, {counter, nonce.x, nonce.y, nonce.z});
  }

  PXC_DEVICE_FN ChaChaState pageBlock(uvec4 nonce, uint counter) const {
    return keystream(16, {counter, nonce.x, nonce.y, nonce.z});
  }

  // The nonce is the same in the whole warp, and no warp has returned it before.
  PXC_DEVICE_FN uvec4 unusedNonce() {
    ++draws_;
    return {shuffle(lowOf(draws_), 0), shuffle(highOf(draws_), 0), shuffle(thread_, 0), 0};
  }

  // Each thread has a stream of its own. A group of `lanes` all draw from their first lane's.
  PXC_DEVICE_FN Words random(uint lanes) {
    ++draws_;
    const ChaChaState block = keystream(8, {lowOf(draws_), highOf(draws_), thread_ & ~(lanes - 1), 0});
    return wordsOf(block.a, block.b);
  }

 private:
  PXC_DEVICE_FN uvec4 fourWords(uint first) const {
    return {shuffle(word_, first), shuffle(word_, first + 1), shuffle(word_, first + 2),
            shuffle(word_, first + 3)};
  }

  PXC_DEVICE_FN ChaChaState keystream(uint firstLane, uvec4 position) const {
    return chaChaBlock(wordsOf(fourWords(firstLane), fourWords(firstLane + 4)), position);
  }

  uint word_;
  uint thread_;
  uint64_t draws_;
};

}  // namespace pxc::cuda::vault
