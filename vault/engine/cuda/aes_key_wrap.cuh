// AES key wrap's function W (NIST SP 800-38F) and its inverse, with the indices of RFC 3394.
//
// Layout: a warp has one item, whose semiblocks lie in shared memory. Each step needs the one before, so only
// four lanes work, and the others hold the S-box. Timing: see aes.cuh.
#pragma once

#include "vault/engine/cuda/aes.cuh"

namespace pxc::cuda::vault {

static_assert(kMaxKeyWrapItemSize + kSemiblockSize <= sizeof(TextRows));

template <bool Unwrapping>
PXC_DEVICE_FN void runKeyWrapSteps(const ColumnAes<Unwrapping>& aes, uint* words, uint semiblocks) {
  const uint count = semiblocks - 1;
  const uint steps = count == 1 ? 1 : 6 * count;
  PXC_ROLLED
  for (uint done = 0; ballot(done < steps) != 0; ++done) {
    const uint step = Unwrapping ? steps - 1 - done : done;
    uint& word = words[laneId() % 4 + (laneId() % 4 < 2 ? 0 : 2 * (step % count))];
    const uint counter = laneId() == 1 && count > 1 ? swapBytes(step + 1) : 0;
    const uint input = laneId() < 4 ? word : 0;
    const uint output = Unwrapping ? aes.decrypt(input ^ counter) : aes.encrypt(input) ^ counter;
    if (laneId() < 4) word = output;
  }
}

template <bool Unwrapping>
PXC_DEVICE_FN void runKeyWrap(Item& item, const Secrets& secrets, const VaultTables& tables, TextRows& rows) {
  const uint size = item.size();
  item.require(size >= 2 * kSemiblockSize && size <= kMaxKeyWrapItemSize && size % kSemiblockSize == 0 &&
                   item.lanes() == 32,
               ItemStatus::Malformed);
  if (ballot(!item.isGood()) != 0) return;
  uint* words = reinterpret_cast<uint*>(&rows);
  PXC_ROLLED
  for (uint at = 16 * laneId(); ballot(at < size) != 0; at += kRowSize) {
    if (at < size) store(&words[at / 4], load(item.data() + at));
  }
  syncWarp();
  runKeyWrapSteps(ColumnAes<Unwrapping>(tables, item.material(secrets).first, item.keySize()), words,
                  size / kSemiblockSize);
  syncWarp();
  PXC_ROLLED
  for (uint at = 16 * laneId(); ballot(at < size) != 0; at += kRowSize) {
    if (at >= size) continue;
    uint* block = &words[at / 4];
    store(item.data() + at, {block[0], block[1], block[2], block[3]});
    store(block, uvec4(0));
  }
}

}  // namespace pxc::cuda::vault
