// What the .inc files of core/kernel need from GLSL. core/kernel/dialect.h is the other half.
#extension GL_EXT_control_flow_attributes : require

#define PXC_DEVICE_FN
#define PXC_UNROLL [[unroll]]
#define PXC_ROLLED [[dont_unroll]]

#include "words.glsl"

// The high word, then the low.
uvec2 wideProduct(uint a, uint b) {
  uvec2 product;
  umulExtended(a, b, product.x, product.y);
  return product;
}

#include "core/kernel/records.inc"
