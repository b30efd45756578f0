// AES-CBC with its round keys in registers.
//
// Layout: four lanes share a block, a column each, and the warp holds the S-box, eight bytes to a lane. The
// text crosses the bus in rows of 512 bytes, through shared memory. To encrypt, the eight rows are of eight
// messages; to decrypt, they are neighbours in one. Bound: the bus, or for a few messages the latency of a
// round's shuffles. Timing: a lookup is a shuffle, which has no bank to conflict in and no cache.
#pragma once

#include "vault/engine/cuda/item.cuh"

namespace pxc::cuda::vault {

#include "engine/kernels/aes_arithmetic.inc"

constexpr uint kRows = 8;
constexpr uint kRowBlocks = 32;
constexpr uint kRowSize = 16 * kRowBlocks;

// Only ever holds the caller's text and its results. The spare block keeps the rows in different banks.
struct alignas(16) TextRows {
  uint words[kRows][kRowBlocks + 1][4];
};

template <bool Inverse>
class ColumnAes {
 public:
  // A key that failed its check has a size of zero, and is treated as AES-128.
  PXC_DEVICE_FN ColumnAes(const VaultTables& tables, Words key, uint size) {
    const Words& bytes = tables.substitution[Inverse ? 1 : 0][laneId() / 4];
    table_[0] = bytes.at[size_t{laneId()} % 4 * 2];
    table_[1] = bytes.at[size_t{laneId()} % 4 * 2 + 1];
    const uint keyWords = size == 32 ? 8 : size == 24 ? 6 : 4;
    first_ = 8 - keyWords;
    firstInWarp_ = ballot(first_ == 0) != 0 ? 0 : ballot(first_ == 2) != 0 ? 2 : 4;
    expand(key, keyWords);
  }

  // The whole warp must have the same key.
  PXC_DEVICE_FN uint decrypt(uint column) const {
    column ^= keys_[kLast];
    PXC_UNROLL
    for (int round = kLast - 1; round >= 0; --round) {
      if (round < 4 && static_cast<uint>(round) < firstInWarp_) break;
      column = substituted(shifted(round == kLast - 1 ? column : invMixColumn(column))) ^ keys_[round];
    }
    return column;
  }

  PXC_DEVICE_FN uint encrypt(uint column) const {
    PXC_UNROLL
    for (uint round = 0; round <= kLast; ++round) {
      if (round > 4 || round > firstInWarp_) {
        const uint next = shifted(substituted(column));
        if (round > 4 || round > first_) column = round == kLast ? next : mixColumn(next);
      }
      column ^= keys_[round];
    }
    return column;
  }

 private:
  static constexpr int kLast = 14;

  // Registers cannot be indexed, so words and round keys are shifted along instead. A shorter key leaves
  // zeros in front.
  PXC_DEVICE_FN void expand(Words key, uint keyWords) {
    Words recent{};
    uint own = 0;
    PXC_ROLLED
    for (uint index = 0; index < 4 * (keyWords + 7); ++index) {
      const uint earlier = choose(maskOf(keyWords == 8), recent.at[0],
                                  choose(maskOf(keyWords == 6), recent.at[2], recent.at[4]));
      const uint word = index < keyWords ? key.at[0] : earlier ^ scheduleStep(recent.at[7], index, keyWords);
      push(key.at, 0);
      push(recent.at, word);
      own = choose(maskOf(index % 4 == laneId() % 4), word, own);
      if (index % 4 == 3) push(keys_, own);
    }
  }

  template <int Count>
  static PXC_DEVICE_FN void push(uint (&words)[Count], uint last) {
    PXC_UNROLL
    for (int i = 0; i + 1 < Count; ++i) words[i] = words[i + 1];
    words[Count - 1] = last;
  }

  PXC_DEVICE_FN uint substituted(uint column) const {
    const auto look = [&](uint byte) {
      const uint low = shuffle(table_[0], byte >> 3);
      return pickByte(low, shuffle(table_[1], byte >> 3), byte);
    };
    uint found[4];
    PXC_UNROLL
    for (int i = 0; i < 4; ++i) found[i] = look(column >> 8 * i);
    return joinLowBytes(found[0], found[1], found[2], found[3]);
  }

  static PXC_DEVICE_FN uint shifted(uint column) {
    uint result = column;
    PXC_UNROLL
    for (uint row = 1; row < 4; ++row) {
      const uint from = (laneId() & ~3U) | (laneId() + (Inverse ? 4 - row : row)) % 4;
      result = choose(0xffU << 8 * row, shuffle(column, from), result);
    }
    return result;
  }

  uint table_[2];
  uint keys_[kLast + 1] = {};
  uint first_;
  uint firstInWarp_;
};

template <bool Decrypting>
class CbcOperation {
 public:
  PXC_DEVICE_FN CbcOperation(Item& item, TextRows& rows) : item_(item), rows_(rows) {}

  PXC_DEVICE_FN void run(const Secrets& secrets, const VaultTables& tables, const KeyShape& shape) {
    item_.require(item_.size() >= 16 && item_.size() % 16 == 0, ItemStatus::Malformed);
    const ColumnAes<Decrypting> aes(tables, unwrapped(secrets, item_.key(), 0, shape.size).first, shape.size);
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
