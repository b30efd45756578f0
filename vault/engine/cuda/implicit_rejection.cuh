// RSAES-PKCS1-v1_5 decoding with implicit rejection, as in the CFRG's draft-irtf-cfrg-rsa-guidance: a wrong
// padding gives a synthetic message, which is derived from the private key and the ciphertext.
//
// Layout: a group of lanes holds the encoded message, 32 bytes to a lane. Each lane derives the keys and the
// length for itself, and then its own part of the synthetic message.
// Bound: about 50 SHA-256 blocks, beside RSA's power.
// Timing: both messages are always made, and masks choose between them. Branches and addresses depend only
// on the modulus's size.
#pragma once

#include "vault/engine/cuda/hmac_steps.cuh"
#include "vault/protocol/job.h"

namespace pxc::cuda::vault {

class ImplicitRejection : public HmacSteps {
 public:
  // The modulus has `size` bytes, and this lane has those from `first` on. That wraps around for a lane whose
  // bytes start before the message's.
  PXC_DEVICE_FN ImplicitRejection(const Tables& constants, uint size, uint first)
      : HmacSteps(constants), size_(size), first_(first) {}

  // Turns this lane's bytes of the encoded message into the message's, with zeros in front of that. It
  // returns the message's size.
  PXC_DEVICE_FN uint decode(Words& bytes, uint lanes, const Words& exponentHash, const uint8_t* ciphertext) {
    uint separator = separatorIn(bytes);
    PXC_ROLLED
    for (uint step = 1; step < lanes; step *= 2)
      separator = smallerOf(separator, shuffle(separator, laneId() ^ step));
    const uint isValid = maskOf(separator >= kMinPkcs1Padding - 1) & maskOf(separator < size_);

    Words synthetic;
    const uint syntheticSize = synthesize(keyDerivationKey(exponentHash, ciphertext), synthetic);
    const uint start = choose(isValid, separator + 1, size_ - syntheticSize);
    PXC_UNROLL
    for (uint i = 0; i < 8; ++i) {
      uint kept = 0;
      PXC_UNROLL
      for (uint byte = 0; byte < 4; ++byte)
        kept |= maskOf(first_ + 4 * i + byte - start < size_ - start) & 0xffU << 8 * byte;
      bytes.at[i] = choose(isValid, bytes.at[i], synthetic.at[i]) & kept;
    }
    return size_ - start;
  }

 private:
  static constexpr uint kLengthBlocks = 8;

  static PXC_DEVICE_FN uint smallerOf(uint a, uint b) { return choose(maskOf(a < b), a, b); }

  // Returns the position of this lane's first zero after the header, or else the modulus's size. A wrong
  // header byte counts as a zero that comes too early.
  PXC_DEVICE_FN uint separatorIn(const Words& bytes) const {
    uint separator = size_;
    PXC_UNROLL
    for (uint i = 0; i < 32; ++i) {
      const uint at = first_ + i;
      const uint byte = bytes.at[i / 4] >> 8 * (i % 4) & 0xff;
      const uint endsPadding = choose(maskOf(at < 2), maskOf(byte != 2 * at), maskOf(byte == 0));
      separator = smallerOf(separator, choose(endsPadding, at, size_));
    }
    return separator;
  }

  // Returns that block of the ciphertext, with SHA-256's padding.
  PXC_DEVICE_FN HashBlock paddedBlock(const uint8_t* ciphertext, uint number, bool isLast) const {
    HashBlock block{};
    // All 64 addresses at once would take half of the registers.
    PXC_ROLLED
    for (uint start = 64 * number; start < 64 * (number + 1); start += 16) {
      PXC_UNROLL
      for (uint i = 0; i < 16; ++i) block.words[i] = i < 12 ? block.words[(i + 4) % 16] : 0;
      PXC_UNROLL
      for (uint i = 0; i < 16; ++i) {
        const uint at = start + i;
        const uint byte = choose(maskOf(at < size_), ciphertext[at < size_ ? at : 0], at == size_ ? 0x80 : 0);
        block.words[12 + i / 4] |= byte << 8 * (i % 4);
      }
    }
    block.words[15] |= maskOf(isLast) & swapBytes(8 * (64 + size_));
    return block;
  }

  PXC_DEVICE_FN Words outerHash(const HashDigest& outerStart, const HashDigest& inner) {
    return bytesOf(compressed(outerStart, lastBlock(bytesOf(inner), 0x80, 32)));
  }

  PXC_DEVICE_FN Words keyDerivationKey(const Words& exponentHash, const uint8_t* ciphertext) {
    const uint blocks = (size_ + 8) / 64 + 1;
    HashDigest inner = compressed(startHash(), keyBlock(exponentHash, kInnerPad));
    PXC_ROLLED
    for (uint number = 0; ballot(number < blocks) != 0; ++number) {
      const HashDigest next = compressed(inner, paddedBlock(ciphertext, number, number + 1 == blocks));
      PXC_UNROLL
      for (uint i = 0; i < 8; ++i)
        inner.words[i] = choose(maskOf(number < blocks), next.words[i], inner.words[i]);
    }
    return outerHash(compressed(startHash(), keyBlock(exponentHash, kOuterPad)), inner);
  }

  static PXC_DEVICE_FN uint wordOf(uint a, uint b, uint c, uint d) {
    return a | (b & 0xff) << 8 | (c & 0xff) << 16 | d << 24;
  }

  // IRPRF's text: the counter, the label and the bits of output, where both numbers are big-endian.
  PXC_DEVICE_FN HashBlock prfBlock(bool isLength, uint counter) const {
    constexpr uint kLengthBits = 256 * kLengthBlocks;
    if (isLength) {
      return lastBlock({{wordOf(0, counter, 'l', 'e'), wordOf('n', 'g', 't', 'h'),
                         wordOf(kLengthBits >> 8, kLengthBits, 0x80, 0)}},
                       0, 10);
    }
    return lastBlock({{wordOf(0, counter, 'm', 'e'), wordOf('s', 's', 'a', 'g'),
                       wordOf('e', 8 * size_ >> 8, 8 * size_, 0x80)}},
                     0, 11);
  }

  // Returns the last candidate length that fits. As in OpenSSL and NSS, each is masked to the bit length of
  // the smallest size that does not fit.
  PXC_DEVICE_FN uint lastFitting(const Words& candidates, uint earlier) const {
    const uint bound = size_ - (kMinPkcs1Padding - 1);
    uint bits = bound;
    PXC_UNROLL
    for (uint shift = 1; shift < 16; shift *= 2) bits |= bits >> shift;
    PXC_UNROLL
    for (uint i = 0; i < 16; ++i) {
      const uint candidate = swapBytes(candidates.at[i / 2]) >> (i % 2 == 0 ? 16 : 0) & bits;
      earlier = choose(maskOf(candidate < bound), candidate, earlier);
    }
    return earlier;
  }

  // Returns the synthetic size. This lane's bytes straddle two blocks of the synthetic message.
  PXC_DEVICE_FN uint synthesize(const Words& key, Words& bytes) {
    const HashDigest innerStart = compressed(startHash(), keyBlock(key, kInnerPad));
    const HashDigest outerStart = compressed(startHash(), keyBlock(key, kOuterPad));
    uint size = 0;
    Words next{};
    PXC_ROLLED
    for (uint step = 0; step < kLengthBlocks + 2; ++step) {
      const bool isLength = step < kLengthBlocks;
      const uint counter = isLength ? step : first_ / 32 + step - kLengthBlocks;
      bytes = next;
      next = outerHash(outerStart, compressed(innerStart, prfBlock(isLength, counter)));
      if (isLength) size = lastFitting(next, size);
    }
    PXC_ROLLED
    for (uint moved = 0; ballot(moved < first_ % 32) != 0; ++moved) {
      const uint moves = maskOf(moved < first_ % 32);
      dropByte(bytes, next.at[0], moves);
      dropByte(next, 0, moves);
    }
    return size;
  }

  static PXC_DEVICE_FN void dropByte(Words& bytes, uint following, uint mask) {
    PXC_UNROLL
    for (uint i = 0; i < 8; ++i)
      bytes.at[i] = choose(mask, bytes.at[i] >> 8 | (i < 7 ? bytes.at[i + 1] : following) << 24, bytes.at[i]);
  }

  uint size_;
  uint first_;
};

}  // namespace pxc::cuda::vault
