// Ed25519 (RFC 8032).
//
// Two signatures with one nonce and different challenges give the key away, and the nonce is deterministic.
// So the public key is part of the wrapped material, the message must read the same in both of its passes,
// and each half of an item's lanes makes the whole signature, which is withheld unless the two agree.
// Timing: see generator.cuh. Only the message's size decides a branch or an address.
#pragma once

#include "vault/engine/cuda/edwards.cuh"
#include "vault/engine/cuda/item.cuh"
#include "vault/engine/cuda/sha512.cuh"

namespace pxc::cuda::vault {

// A Poly1305 hash of what a pass has read, under a key that the host never learns.
class Fingerprint {
 public:
  PXC_DEVICE_FN explicit Fingerprint(uvec4 key) : multiplier_(multiplierOf({key})) {}

  PXC_DEVICE_FN void absorb(uvec4 block) {
    hash_ = residueProduct(residueSum(hash_, residueOf(block, 1)), multiplier_);
  }
  PXC_DEVICE_FN uvec4 value() const { return polyTag(hash_, uvec4(0)); }

 private:
  Residue multiplier_;
  Residue hash_ = residueOf(uvec4(0), 0);
};

// Hashes the prefix and then the message. The whole warp goes on until its longest message ends.
template <int PrefixWords>
PXC_DEVICE_FN Sha512State sha512Of(const Sha512Tables& tables, const WordArray<PrefixWords>& prefix,
                                   const uint8_t* message, uint size, Fingerprint& fingerprint) {
  constexpr uint kPrefixSize = sizeof prefix;
  const uint total = kPrefixSize + size;
  const uint end = (total + 17 + 127) / 128 * 128;
  Sha512State state = startSha512(tables);
  PXC_ROLLED
  for (uint start = 0; ballot(start < end) != 0; start += sizeof(Sha512Block)) {
    Sha512Block block;
    PXC_UNROLL
    for (uint i = 0; i < 8; ++i) {
      const uint at = start + 16 * i - kPrefixSize;
      const bool isPrefix = start == 0 && i < PrefixWords / 4;
      setBlock(block, i, isPrefix ? blockAt(prefix, i % (PrefixWords / 4)) : loadPadded(message, at, size));
    }
    PXC_UNROLL
    for (uint i = 0; i < 8; ++i) {
      // Within the prefix, the offset wraps round to a large number.
      if (start + 16 * i - kPrefixSize < size) fingerprint.absorb(blockAt(block, i));
    }
    if (start + sizeof block == end) block.at[31] = swapBytes(8 * total);
    const Sha512State next = compressedSha512(&tables, state, block);
    if (start < end) state = next;
  }
  return state;
}

struct ExpandedKey {
  Words scalar;
  Words prefix;

  static PXC_DEVICE_FN ExpandedKey of(const Words& privateKey, const Sha512Tables& tables) {
    Fingerprint unused(uvec4(0));
    const Sha512State hash = sha512Of(tables, privateKey, nullptr, 0, unused);
    ExpandedKey key{digestHalf(hash, 0), digestHalf(hash, 1)};
    key.scalar.at[0] &= ~7U;
    key.scalar.at[7] = (key.scalar.at[7] & 0x3fffffff) | 0x40000000;
    return key;
  }
};

PXC_DEVICE_FN Words encodedMultiple(const VaultTables& tables, const Words& scalar, uint lanes) {
  const EdwardsCurve curve(tables.ed25519);
  return curve.encoded(generatorTimes(curve, scalar, lanes));
}

PXC_DEVICE_FN Words scalarOf(const Sha512State& hash, const VaultTables& tables) {
  const PrimeField<8> order(tables.ed25519.order);
  return order.plus(order.reduced(digestHalf(hash, 0)), order.toMontgomery(digestHalf(hash, 1)));
}

PXC_DEVICE_FN void signEd25519(Item& item, Secrets& secrets, const VaultTables& tables) {
  item.require(item.size() >= kEd25519SignatureSize && item.lanes() >= 2, ItemStatus::Malformed);
  const uint half = (item.lanes() + 1) / 2;
  const uint8_t* message = item.data() + kEd25519SignatureSize;
  const uint size = item.isGood() ? item.size() - kEd25519SignatureSize : 0;
  const uvec4 fingerprintKey = blockAt(secrets.random(1), 0);
  const MaterialBlock pair = item.material(secrets);
  const ExpandedKey key = ExpandedKey::of(pair.first, tables.sha512);

  Fingerprint pass(fingerprintKey);
  const Words nonce = scalarOf(sha512Of(tables.sha512, key.prefix, message, size, pass), tables);
  const uvec4 firstRead = pass.value();
  const Words r = encodedMultiple(tables, nonce, half);
  pass = Fingerprint(fingerprintKey);
  const Words challenge =
      scalarOf(sha512Of(tables.sha512, leadingWords<16>(r, pair.second), message, size, pass), tables);
  const PrimeField<8> order(tables.ed25519.order);
  const Words s = order.plus(nonce, order.times(order.toMontgomery(challenge), key.scalar));

  const WordArray<16> signature = leadingWords<16>(r, s);
  const bool agrees = areEqual(signature, shuffled(signature, laneId() ^ half));
  item.require(item.holdsInAllLanes(agrees && areEqual(firstRead, pass.value())), ItemStatus::Faulty);
  if (item.isGood() && item.rank() == 0) storeWords(item.data(), signature);
}

}  // namespace pxc::cuda::vault
