// AES-CBC.
//
// Layout: the text crosses the bus in rows of 512 bytes, through shared memory. To encrypt, the eight rows
// are of eight messages; to decrypt, they are neighbours in one. Bound: the bus, or for a few messages the
// latency of a round's shuffles. Timing: see aes.cuh.
#pragma once

#include "vault/engine/cuda/aes.cuh"

namespace pxc::cuda::vault {

template <bool Decrypting>
class CbcOperation {
 public:
  PXC_DEVICE_FN CbcOperation(Item& item, TextRows& rows) : item_(item), rows_(rows) {}

  PXC_DEVICE_FN void run(const Secrets& secrets, const VaultTables& tables) {
    item_.require(item_.size() >= 16 && item_.size() % 16 == 0, ItemStatus::Malformed);
    const ColumnAes<Decrypting> aes(tables, item_.material(secrets).first, item_.keySize());
    uint chain = 0;
    if (item_.isGood()) {
      const uvec4 iv = load(item_.data());
      chain = column() < 2 ? (column() == 0 ? iv.x : iv.y) : (column() == 2 ? iv.z : iv.w);
    }
    const uint size = item_.isGood() ? item_.size() : 0;
    PXC_ROLLED
    for (uint at = 16 + (Decrypting ? row() * kRowSize : 0); ballot(at < size) != 0;
         at += (Decrypting ? kRows : 1) * kRowSize) {
      const Span own{item_.data() + at, at < size ? size - at : 0};
      loadRows(own);
      chain = transformRow(aes, chain, own.size);
      storeRows(own);
    }
  }

 private:
  struct Span {
    uint8_t* start;
    uint size;
  };

  static PXC_DEVICE_FN uint row() { return laneId() / 4; }
  static PXC_DEVICE_FN uint column() { return laneId() % 4; }

  // Returns this lane's block of another row, or null.
  static PXC_DEVICE_FN uint8_t* blockIn(const Span& own, uint row) {
    const auto start = shuffle64(reinterpret_cast<uintptr_t>(own.start), 4 * row);
    const bool isThere = 16 * laneId() < shuffle(own.size, 4 * row);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): lanes can only exchange numbers
    return isThere ? reinterpret_cast<uint8_t*>(start) + size_t{16} * laneId() : nullptr;
  }

  PXC_DEVICE_FN void loadRows(const Span& own) {
    uvec4 blocks[kRows];
    PXC_UNROLL
    for (uint i = 0; i < kRows; ++i) {
      const uint8_t* from = blockIn(own, i);
      blocks[i] = from != nullptr ? load(from) : uvec4(0);
    }
    PXC_UNROLL
    for (uint i = 0; i < kRows; ++i) store(rows_.words[i][laneId()], blocks[i]);
    syncWarp();
  }

  PXC_DEVICE_FN void storeRows(const Span& own) {
    syncWarp();
    PXC_UNROLL
    for (uint i = 0; i < kRows; ++i) {
      uint* words = rows_.words[i][laneId()];
      uint8_t* to = blockIn(own, i);
      if (to != nullptr) store(to, {words[0], words[1], words[2], words[3]});
      store(words, uvec4(0));
    }
  }

  // Returns the chaining value for the next rows.
  PXC_DEVICE_FN uint transformRow(const ColumnAes<Decrypting>& aes, uint chain, uint size) {
    const uint lastOfAll = rows_.words[kRows - 1][kRowBlocks - 1][column()];
    if (Decrypting && row() > 0) chain = rows_.words[row() - 1][kRowBlocks - 1][column()];
    syncWarp();
    PXC_ROLLED
    for (uint block = 0; block < kRowBlocks && ballot(16 * block < size) != 0; ++block) {
      uint& word = rows_.words[row()][block][column()];
      const uint input = word;
      const uint output = Decrypting ? aes.decrypt(input) ^ chain : aes.encrypt(input ^ chain);
      chain = Decrypting ? input : output;
      if (16 * block < size) word = output;
    }
    return Decrypting ? lastOfAll : chain;
  }

  Item& item_;
  TextRows& rows_;
};

}  // namespace pxc::cuda::vault
