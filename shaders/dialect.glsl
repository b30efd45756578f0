// What the .inc files of core/kernel need from GLSL. core/kernel/dialect.h is the other half.
#extension GL_EXT_control_flow_attributes : require

#define PXC_DEVICE_FN
#define PXC_UNROLL [[unroll]]
#define PXC_ROLLED [[dont_unroll]]

uint rotateLeft(uint word, uint bits) { return word << bits | word >> ((32u - bits) & 31u); }

uint swapBytes(uint word) { return (rotateLeft(word, 8u) & 0x00ff00ffu) | (rotateLeft(word, 24u) & 0xff00ff00u); }

// The high word, then the low.
uvec2 wideProduct(uint a, uint b) {
  uvec2 product;
  umulExtended(a, b, product.x, product.y);
  return product;
}

#include "core/kernel/records.inc"
