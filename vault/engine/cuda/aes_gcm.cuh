// AES-GCM (NIST SP 800-38D), with a nonce of 96 bits and a whole tag.
//
// Layout: a warp has one message, and each lane every 32nd block. One pass hashes the ciphertext and another
// applies the keystream, so nothing is decrypted before its tag is checked. Bound: the latency of a round's
// shuffles. Timing: see aes.cuh and gf128.inc.
#pragma once

#include "vault/engine/cuda/aes.cuh"

namespace pxc::cuda::vault {

#include "engine/kernels/gf128.inc"

// NOLINTNEXTLINE(misc-use-anonymous-namespace): nvcc's host stub must not displace the emulator's code
static PXC_CALLED_FN uvec4 ghashProduct(uvec4 a, uvec4 b) { return fieldProduct(a, b); }

class GcmOperation {
 public:
  PXC_DEVICE_FN GcmOperation(Item& item, const Secrets& secrets, const VaultTables& tables)
      : item_(item), aes_(tables, item.material(secrets).first, item.keySize()) {}

  PXC_DEVICE_FN void run(bool isDecrypting) {
    item_.require(item_.size() >= sizeof(GcmHeader) && item_.lanes() == 32, ItemStatus::Malformed);
    if (ballot(!item_.isGood()) != 0) return;
    GcmHeader& header = *reinterpret_cast<GcmHeader*>(item_.data());
    nonce_ = shuffled(load(header.nonce), 0);
    associatedSize_ = nonce_.w;
    size_ = item_.size() - uint{sizeof header};
    item_.require(associatedSize_ <= size_ && textStart() <= size_, ItemStatus::Malformed);
    if (ballot(!item_.isGood()) != 0) return;

    if (!isDecrypting) applyKeystream();
    syncWarp();
    const uvec4 tag = computeTag();
    if (isDecrypting) {
      item_.require(item_.holdsInAllLanes(areEqual(tag, load(header.tag))), ItemStatus::Inauthentic);
      if (ballot(item_.isGood()) != 0) applyKeystream();
    } else if (laneId() == 0) {
      store(header.tag, tag);
    }
  }

 private:
  PXC_DEVICE_FN uint textStart() const { return (associatedSize_ + 15) / 16 * 16; }
  PXC_DEVICE_FN uint8_t* body() const { return item_.data() + sizeof(GcmHeader); }

  PXC_DEVICE_FN uint counterColumn(uint counter) const {
    const uint column = laneId() % 4;
    return column < 2 ? (column == 0 ? nonce_.x : nonce_.y) : (column == 2 ? nonce_.z : swapBytes(counter));
  }

  static PXC_DEVICE_FN uvec4 blockFrom(uint column, uint firstLane) {
    return {shuffle(column, firstLane), shuffle(column, firstLane + 1), shuffle(column, firstLane + 2),
            shuffle(column, firstLane + 3)};
  }

  PXC_DEVICE_FN void applyKeystream() const {
    uint8_t* text = body() + textStart();
    const uint size = size_ - textStart();
    PXC_ROLLED
    for (uint at = 16 * laneId(); ballot(at < size) != 0; at += kRowSize) {
      const uvec4 block = at < size ? load(text + at) : uvec4(0);
      uvec4 keystream(0);
      // Four lanes make a block for each of them in turn.
      PXC_ROLLED
      for (uint turn = 0; turn < 4; ++turn) {
        const uvec4 made = blockFrom(aes_.encrypt(counterColumn(2 + (at / 16 & ~3U) + turn)), laneId() & ~3U);
        if (laneId() % 4 == turn) keystream = made;
      }
      if (at < size) store(text + at, block ^ within(keystream, at, size));
    }
  }

  // The blocks in front of the first are zeros, and the one after the last has the two sizes.
  PXC_DEVICE_FN uvec4 hashedBlock(int number, int count) const {
    if (number < 0) return uvec4(0);
    if (number == count) return {0, 8 * associatedSize_, 0, 8 * (size_ - textStart())};
    const uint at = 16 * number;
    return swapWords(within(load(body() + at), at, at < textStart() ? associatedSize_ : size_));
  }

  PXC_DEVICE_FN uvec4 computeTag() const {
    const uint column = aes_.encrypt(laneId() < 4 ? 0 : counterColumn(1));
    // Each lane gets the hash key to the power of the lanes from it to the last.
    uvec4 power = swapWords(blockFrom(column, 0));
    PXC_ROLLED
    for (uint distance = 1; distance < 32; distance *= 2) {
      const uvec4 higher = ghashProduct(power, shuffled(power, laneId() + distance));
      if (laneId() + distance < 32) power = higher;
    }
    const uvec4 stride = shuffled(power, 0);
    const auto count = static_cast<int>((size_ + 15) / 16);
    uvec4 hash(0);
    PXC_ROLLED
    for (int first = count % 32 - 31; ballot(first <= count) != 0; first += 32)
      hash = ghashProduct(hash ^ hashedBlock(first + static_cast<int>(laneId()), count),
                          first + 31 == count ? power : stride);
    PXC_ROLLED
    for (uint distance = 1; distance < 32; distance *= 2) hash = hash ^ shuffled(hash, laneId() ^ distance);
    return swapWords(hash) ^ blockFrom(column, 4);
  }

  Item& item_;
  ColumnAes<false> aes_;
  uvec4 nonce_{0};
  uint associatedSize_ = 0;
  uint size_ = 0;  // of all that follows the header
};

}  // namespace pxc::cuda::vault
