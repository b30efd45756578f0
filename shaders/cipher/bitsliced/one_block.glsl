// AES on a lone block, with no table: for CBC encryption, tags, tweaks and ragged ends.
//
// Layout: the block stays in its four columns, and is sliced only for the S-box, which it half fills.
// Bound: integer logic, at about three times what eight_blocks.glsl spends on a block.
// Timing: no branch or address depends on a secret.
#include "engine/kernels/aes_arithmetic.inc"
#include "shaders/cipher/bitsliced/sbox_circuit.glsl"

// Exchanges the bits of `low` outside the mask with those of `high` inside it.
void exchangeBits(inout uint low, inout uint high, uint distance, uint mask) {
  uint was = low;
  low = (low & mask) | (high << distance & ~mask);
  high = (was >> distance & mask) | (high & ~mask);
}

// Transposes each square of four words by `unit` times four bits. The masks have the even units and pairs.
uvec4 transposed(uvec4 s, uint unit, uint evenUnits, uint evenPairs) {
  exchangeBits(s.x, s.y, unit, evenUnits);
  exchangeBits(s.z, s.w, unit, evenUnits);
  exchangeBits(s.x, s.z, 2u * unit, evenPairs);
  exchangeBits(s.y, s.w, 2u * unit, evenPairs);
  return s;
}

uvec4 substituteBlock(uvec4 s, bool inverse) {
  const uint nibbles = 0x0f0f0f0fu;
  s = transposed(s, 1u, 0x55555555u, 0x33333333u);
  uint bit[8] = {s.x, s.y, s.z, s.w, s.x >> 4, s.y >> 4, s.z >> 4, s.w >> 4};
  substitutePlanes(bit, inverse);
  s = (uvec4(bit[0], bit[1], bit[2], bit[3]) & nibbles) | (uvec4(bit[4], bit[5], bit[6], bit[7]) << 4 & ~nibbles);
  return transposed(s, 1u, 0x55555555u, 0x33333333u);
}

uvec4 shiftRows(uvec4 s, bool inverse) {
  s = (s & 0x00ff00ffu) | ((inverse ? s.wxyz : s.yzwx) & 0xff00ff00u);
  return (s & 0x0000ffffu) | (s.zwxy & 0xffff0000u);
}

uvec4 cipherOne(uvec4 s, uint key, uint firstKey, bool inverse) {
  s ^= keys[key].roundKeys[firstKey];
  PXC_ROLLED
  for (uint round = 1u; round <= rounds; ++round) {
    s = substituteBlock(shiftRows(s, inverse), inverse);
    if (round < rounds) {
      PXC_UNROLL
      for (uint i = 0u; i < 4u; ++i) s[i] = inverse ? invMixColumn(s[i]) : mixColumn(s[i]);
    }
    s ^= keys[key].roundKeys[firstKey + round];
  }
  return s;
}
