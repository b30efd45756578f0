// RSA's private operation, by the Chinese remainder theorem.
//
// Layout: an item has two lane groups, one for each prime. Its input and result lie across both, 256 bits to
// a lane. For low latency, an item of a small job has a second copy of each group. Bound and timing: see
// montgomery.cuh and powers.cuh.
#pragma once

#include "vault/engine/cuda/implicit_rejection.cuh"
#include "vault/engine/cuda/item.cuh"
#include "vault/engine/cuda/powers.cuh"

namespace pxc::cuda::vault {

class RsaOperation {
 public:
  PXC_DEVICE_FN RsaOperation(Item& item, const Secrets& secrets, uint chunks)
      : item_(item), secrets_(secrets), group_{chunks, groupLanesFor(chunks)} {}

  PXC_DEVICE_FN void run(const KeyShape& shape, const VaultTables& tables, bool isPkcs1) {
    item_.require(shape.size == sizeof(RsaShare) * 2 * group_.chunks &&
                      item_.size() == numberSize() + (isPkcs1 ? sizeof(Pkcs1Trailer) : 0),
                  ItemStatus::Malformed);
    const Number power = privatePower();

    // These are unwrapped again here, so that they take no registers from the power's table.
    const Modulus prime(group_, spread(share(0).first));
    const MaterialBlock constants = share(1);
    const Number radixSquare = spread(constants.first);
    Words result = combined(prime, power, radixSquare, spread(constants.second));

    // One wrong result would give the primes away. The check starts afresh from the very words to be
    // released.
    const Number undone = publicPower(prime, prime.product(radixSquare, prime.plainOne()),
                                      residue(prime, radixSquare, result), shape.publicExponent);
    const Number original = residue(prime, radixSquare, input());
    item_.require(
        item_.holdsInAllLanes(isZero(prime.fromMontgomery(undone) - prime.fromMontgomery(original))),
        ItemStatus::Faulty);
    if (isPkcs1) removePkcs1Padding(result, tables);
    if (holdsChunk() && item_.rank() == rank()) storeBigEndian(ownChunk(), result);
  }

 private:
  struct WideNumber {
    Number low;
    Number high;
  };

  // The lane's rank across the two groups. A lane of the second copy has the same rank.
  PXC_DEVICE_FN uint rank() const { return laneId() & (2 * group_.lanes - 1); }
  PXC_DEVICE_FN uint firstLane() const { return laneId() - rank(); }
  PXC_DEVICE_FN uint numberSize() const { return 2 * group_.chunks * kChunkSize; }
  PXC_DEVICE_FN bool isWithQ() const { return rank() >= group_.lanes; }
  PXC_DEVICE_FN bool holdsChunk() const { return item_.isGood() && rank() < 2 * group_.chunks; }
  PXC_DEVICE_FN uint8_t* ownChunk() const {
    return item_.data() + size_t{2 * group_.chunks - 1 - rank()} * kChunkSize;
  }
  PXC_DEVICE_FN Words input() const { return holdsChunk() ? loadBigEndian(ownChunk()) : Words{}; }

  // Half of this lane's RsaShare.
  PXC_DEVICE_FN MaterialBlock share(uint half) const {
    const bool hasShare = item_.isGood() && group_.rank < group_.chunks;
    const uint number = hasShare ? group_.rank + (isWithQ() ? group_.chunks : 0) : 0;
    return unwrapped(secrets_, item_.key(), 2 * number + half, hasShare ? kMaxMaterial : 0);
  }

  // Piece number `piece`, of 260 bits, of a number that has `count` words in the lanes from `first` on.
  PXC_DEVICE_FN Number pieceOf(const Words& words, uint first, uint count, uint piece) const {
    const uint inUse = maskOf(group_.rank < group_.chunks);
    const uint64_t next = shuffle64(joined(words.at[0], words.at[1]), first + piece + 1);
    return limbsOf(masked(shuffled(words, first + piece), inUse),
                   piece + 1 < count ? next & wideMask(inUse) : 0, 4 * piece % 64);
  }

  PXC_DEVICE_FN Number spread(const Words& words) const {
    return pieceOf(words, group_.first, group_.chunks, group_.rank);
  }

  // Reduces a number that lies across the item. The result is in Montgomery's form, and below four times the
  // prime.
  PXC_DEVICE_FN Number residue(const Modulus& prime, const Number& radixSquare, const Words& words) const {
    const Number low = pieceOf(words, firstLane(), 2 * group_.chunks, group_.rank);
    const Number high = pieceOf(words, firstLane(), 2 * group_.chunks, group_.chunks + group_.rank);
    return normalized(group_, prime.product(low, radixSquare) +
                                  prime.product(prime.product(high, radixSquare), radixSquare));
  }

  PXC_DEVICE_FN Number privatePower() const {
    const auto [primeWords, exponent] = share(0);
    const Modulus prime(group_, spread(primeWords));
    const Number radixSquare = spread(share(1).first);
    const Number one = prime.product(radixSquare, prime.plainOne());
    const Number base = residue(prime, radixSquare, input());
    if (item_.lanes() > 2 * group_.lanes)
      return rightToLeftPower(prime, one, base, exponent, 2 * group_.lanes);
    return windowedPower(prime, one, base, exponent);
  }

  PXC_DEVICE_FN WideNumber productPlus(const Number& first, const Number& second,
                                       const Number& addend) const {
    const Factors a(first);
    Columns columns(addend);
    Number low{};
    PXC_ROLLED
    for (uint chunk = 0; chunk < group_.chunks; ++chunk) {
      PXC_UNROLL
      for (int i = 0; i < kLimbs; ++i) {
        columns.addRow(a, group_.from(second.limb[i], chunk));
        low.limb[i] |= group_.from(columns.lowest(), 0) & wideMask(maskOf(group_.rank == chunk));
        columns.shift(group_.fromAbove(columns.lowest()) & wideMask(maskOf(group_.rank + 1 < group_.lanes)));
      }
    }
    return {low, normalized(group_, columns.uncarried())};
  }

  // Garner's formula. Only the work of p's lane group counts.
  PXC_DEVICE_FN Words combined(const Modulus& prime, const Number& power, const Number& radixSquare,
                               const Number& coefficient) const {
    const uint partner = laneId() ^ group_.lanes;
    const Number moduloQ = shuffled(prime.fromMontgomery(power), partner);
    const Number difference =
        normalized(group_, power + prime.value() + prime.value() - prime.product(moduloQ, radixSquare));
    const Number multiple = prime.reduced(prime.product(difference, coefficient));
    const WideNumber sum = productPlus(shuffled(prime.value(), partner), multiple, moduloQ);

    const auto piece = [&](uint number) {
      const bool isLow = number < group_.chunks;
      const uint lane = firstLane() + (isLow ? number : number - group_.chunks);
      const Number low = shuffled(sum.low, lane);
      return chosen(maskOf(isLow), low, shuffled(sum.high, lane));
    };
    const Number below = piece(rank() - 1);
    return wordsOf(piece(rank()), below.limb[4] << 12 | below.limb[3] >> 40, 4 * rank());
  }

  // A key that does not have the hash of d gives the low 256 bits of d mod (p - 1) in its place.
  PXC_DEVICE_FN Words exponentHash() const {
    const auto secondHalfOf = [&](uint block) {
      return unwrapped(secrets_, item_.key(), block, item_.isGood() ? kMaxMaterial : 0).second;
    };
    Words hash = secondHalfOf(2 * group_.chunks + 1);
    const Words exponent = masked(secondHalfOf(0), maskOf(isZero(limbsOf(hash))));
    PXC_UNROLL
    for (int i = 0; i < 8; ++i) hash.at[i] |= exponent.at[i];
    return hash;
  }

  PXC_DEVICE_FN void removePkcs1Padding(Words& number, const VaultTables& tables) {
    const uint given = item_.isGood() ? load(item_.data() + numberSize()).x : 0;
    item_.require(given >= kMinPkcs1Padding && given <= numberSize(), ItemStatus::Malformed);
    const uint size = item_.isGood() ? given : 0;
    Words bytes = reversedBytes(number);
    const uint messageSize = ImplicitRejection(tables.sha256, size, size - (rank() + 1) * kChunkSize)
                                 .decode(bytes, 2 * group_.lanes, exponentHash(),
                                         item_.data() + (item_.isGood() ? numberSize() - size : 0));
    number = reversedBytes(bytes);
    // Every lane has read the ciphertext before any writes over it.
    syncWarp();
    if (item_.isGood() && item_.rank() == 0) store(item_.data() + numberSize(), {messageSize, 0, 0, 0});
  }

  Item& item_;
  const Secrets& secrets_;
  LaneGroup group_;
};

}  // namespace pxc::cuda::vault
