// X25519 (RFC 7748), a lane to a product. Bound and timing: see ladder25519.inc.
#pragma once

#include "vault/engine/cuda/item.cuh"

namespace pxc::cuda::vault {

constexpr uint kX25519Base = 9;

class Ladder {
 public:
  static PXC_CALLED_FN Words product(Words scalar, Words point) {
    Ladder ladder(scalar);
    Element x;
    PXC_UNROLL
    for (int i = 0; i < 8; ++i) x.words[i] = point.at[i];
    ladder.takeTopBit(x);
    x = ladder.multiply(x);
    PXC_UNROLL
    for (int i = 0; i < 8; ++i) point.at[i] = x.words[i];
    return point;
  }

 private:
  PXC_DEVICE_FN explicit Ladder(const Words& scalar) : scalar_(scalar) {}
  PXC_DEVICE_FN uint scalarWord(int index) const { return wordNumber(scalar_, index); }

#include "engine/kernels/field25519.inc"
#include "engine/kernels/ladder25519.inc"

  Words scalar_;
};

PXC_DEVICE_FN void deriveX25519(Item& item, const Secrets& secrets) {
  item.require(item.size() == sizeof(Words), ItemStatus::Malformed);
  const Words secret =
      Ladder::product(item.material(secrets).first, item.isGood() ? loadWords(item.data()) : Words{});
  item.require(!isZero(secret), ItemStatus::BadPoint);
  if (item.isGood() && item.rank() == 0) storeWords(item.data(), secret);
}

}  // namespace pxc::cuda::vault
