// X25519 on a backend's keys. The includer provides `keys` and `request`.
#include "engine/kernels/field25519.inc"

PXC_DEVICE_FN uint scalarWord(int index) { return keys[request.privateKey].secret[index]; }

#include "engine/kernels/ladder25519.inc"

// Writes the product to its slot, and returns whether it is other than zero.
PXC_DEVICE_FN bool agree() {
  Element start;
  PXC_UNROLL
  for (uint i = 0u; i < 8u; ++i) start.words[i] = request.point[i];
  takeTopBit(start);
  Element result = multiply(start);
  uint anyBits = 0u;
  PXC_UNROLL
  for (uint i = 0u; i < 8u; ++i) {
    anyBits |= result.words[i];
    keys[request.result].secret[i] = result.words[i];
  }
  return anyBits != 0u;
}
