// Multiplication in GHASH's field with no table and no branch, so its time depends on neither operand.
// Elements are four big-endian words, which puts x^0 in the top bit of the first.

PXC_DEVICE_FN uvec4 swapWords(uvec4 block) {
  return uvec4(swapBytes(block.x), swapBytes(block.y), swapBytes(block.z), swapBytes(block.w));
}

// A carry-less product from integer ones. With every fourth bit of each operand, at most eight terms meet
// in a place, and their carries stay in the three bits above it.
PXC_DEVICE_FN uvec2 carrylessProduct32(uint a, uint b) {
  const uint comb = 0x11111111u;
  uvec2 product = uvec2(0u, 0u);
  PXC_UNROLL
  for (uint place = 0u; place < 4u; ++place) {
    uvec2 sum = uvec2(0u, 0u);
    PXC_UNROLL
    for (uint i = 0u; i < 4u; ++i) sum = sum ^ wideProduct(a & (comb << i), b & (comb << ((place - i) & 3u)));
    product = uvec2(product.x | (sum.x & (comb << place)), product.y | (sum.y & (comb << place)));
  }
  return product;
}

// This function and fieldProduct use Karatsuba's method.
PXC_DEVICE_FN uvec4 carrylessProduct64(uvec2 a, uvec2 b) {
  uvec2 high = carrylessProduct32(a.x, b.x);
  uvec2 low = carrylessProduct32(a.y, b.y);
  uvec2 middle = carrylessProduct32(a.x ^ a.y, b.x ^ b.y) ^ high ^ low;
  return uvec4(high.x, high.y ^ middle.x, low.x ^ middle.y, low.y);
}

PXC_DEVICE_FN uvec4 shiftLeftOne(uvec4 v, uint next) {
  return uvec4(v.x << 1 | v.y >> 31, v.y << 1 | v.z >> 31, v.z << 1 | v.w >> 31, v.w << 1 | next >> 31);
}

PXC_DEVICE_FN uvec4 shiftRight(uvec4 v, uint bits) {
  uint back = 32u - bits;
  return uvec4(v.x >> bits, v.y >> bits | v.x << back, v.z >> bits | v.y << back, v.w >> bits | v.z << back);
}

PXC_DEVICE_FN uvec4 fieldProduct(uvec4 a, uvec4 b) {
  uvec4 high = uvec4(0u);
  uvec4 low = high;
  uvec4 middle = high;
  // The operands turn through their high halves, their low halves and the sums of both.
  PXC_OVER_HALVES
  for (uint i = 0u; i < 3u; ++i) {
    high = low;
    low = middle;
    middle = carrylessProduct64(uvec2(a.x, a.y), uvec2(b.x, b.y));
    a = uvec4(a.z, a.w, a.x ^ a.z, a.y ^ a.w);
    b = uvec4(b.z, b.w, b.x ^ b.z, b.y ^ b.w);
  }
  middle = middle ^ high ^ low;
  high = high ^ uvec4(0u, 0u, middle.x, middle.y);
  low = low ^ uvec4(middle.z, middle.w, 0u, 0u);

  // The product of two bit-reversed numbers comes out one place to the right.
  uvec4 kept = shiftLeftOne(high, low.x);
  uvec4 excess = shiftLeftOne(low, 0u);
  // x^128 = 1 + x + x^2 + x^7. What that pushes past x^127 again is folded in first.
  excess.x ^= excess.w << 31 ^ excess.w << 30 ^ excess.w << 25;
  return kept ^ excess ^ shiftRight(excess, 1u) ^ shiftRight(excess, 2u) ^ shiftRight(excess, 7u);
}
