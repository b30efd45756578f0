// HMAC-SHA-256 (RFC 2104).
//
// Layout: a lane has a key and a message of its own. Bound: the latency of one block after another.
// Timing: only the message's size decides a branch or an address.
#pragma once

#include "vault/engine/cuda/hmac_steps.cuh"

namespace pxc::cuda::vault {

class Hmac : public HmacSteps {
 public:
  using HmacSteps::HmacSteps;

  // A key has up to 64 bytes, and is padded with zeros.
  PXC_DEVICE_FN void setKey(const Words& first, const Words& second = {}) {
    inner_ = compressed(startHash(), keyBlock(first, kInnerPad, second));
    outer_ = compressed(startHash(), keyBlock(first, kOuterPad, second));
  }

  // A message of under 32 bytes must be followed by the padding's 0x80.
  PXC_DEVICE_FN Words macOf(const Words& message, uint size = sizeof(Words)) const {
    return finish(compressed(inner_, lastBlock(message, size == sizeof message ? 0x80 : 0, size)));
  }

  // The whole warp goes on until its longest message ends.
  PXC_DEVICE_FN Words macOf(const uint8_t* message, uint size) const {
    const uint end = (size + 9 + 63) / 64 * 64;
    HashDigest state = inner_;
    PXC_ROLLED
    for (uint at = 0; ballot(at < end) != 0; at += 64) {
      HashBlock block =
          blockOf(wordsOf(loadPadded(message, at, size), loadPadded(message, at + 16, size)),
                  wordsOf(loadPadded(message, at + 32, size), loadPadded(message, at + 48, size)));
      if (at + 64 == end) block.words[15] = lengthWord(size);
      const HashDigest next = compressed(state, block);
      if (at < end) state = next;
    }
    return finish(state);
  }

 protected:
  PXC_DEVICE_FN const HashDigest& keyedState() const { return inner_; }
  // Takes the inner hash's state after its last block.
  PXC_DEVICE_FN Words finish(const HashDigest& state) const {
    return bytesOf(compressed(outer_, lastBlock(bytesOf(state), 0x80, sizeof(Words))));
  }

 private:
  HashDigest inner_{};
  HashDigest outer_{};
};

}  // namespace pxc::cuda::vault
