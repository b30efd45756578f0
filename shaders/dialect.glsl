// What the .inc files of engine/kernels need from GLSL. engine/kernels/dialect.h is the other half.
#extension GL_EXT_control_flow_attributes : require

#define PXC_DEVICE_FN
#define PXC_INOUT(Type) inout Type
#define PXC_UNROLL [[unroll]]
#define PXC_ROLLED [[dont_unroll]]
// A rolled product in GHASH's field takes a driver a third of the time to compile.
#define PXC_OVER_HALVES PXC_ROLLED

#include "shaders/words.glsl"

// The high word, then the low.
uvec2 wideProduct(uint a, uint b) {
  uvec2 product;
  umulExtended(a, b, product.x, product.y);
  return product;
}

// A sum of products, for poly1305.inc. Phones have no 64-bit integers.
#define Wide uvec2
Wide wideOf(uint value) { return uvec2(0u, value); }
Wide plusProduct(Wide sum, uint a, uint b) {
  uvec2 product = wideProduct(a, b);
  uint carry;
  uint low = uaddCarry(sum.y, product.y, carry);
  return uvec2(sum.x + product.x + carry, low);
}
uint wordAt(Wide value, uint bit) { return value.y >> bit | value.x << 1 << (31u - bit); }
Wide shiftedRight(Wide value, uint bits) { return uvec2(value.x >> bits, wordAt(value, bits)); }

#include "engine/kernels/records.inc"
