// AES on one block a pixel, by the paper's equation II: a texture holds the multiples of the S-box that are
// colour maps in the fixed variant. DECRYPTING, COUNTING and CHAINED are defined as true or false.
// Bound: texture fetches, 16 a round. Timing: not protected, since their addresses depend on the key.
#include "shaders/gl/tile.glsl"

uniform usampler2D sboxTables;
uniform uvec4 start;  // the first block's counter, or the ciphertext before it
uniform int rounds;
uniform int lastRound;  // fewer than `rounds` only to show the state on its way

uint lookUp(uint word, int row, int table) {
  return texelFetch(sboxTables, ivec2((word >> (8 * row)) & 0xffu, table), 0).x;
}

// One column of ShiftRows, SubBytes and MixColumns.
uint mixed(uint a, uint b, uint c, uint d) {
  return lookUp(a, 0, 0) ^ lookUp(b, 1, 1) ^ lookUp(c, 2, 2) ^ lookUp(d, 3, 3);
}

uint unmixed(uint a, uint b, uint c, uint d) {
  return lookUp(a, 0, 4) | lookUp(b, 1, 4) << 8 | lookUp(c, 2, 4) << 16 | lookUp(d, 3, 4) << 24;
}

uvec4 cipher(uvec4 s) {
  const int first = DECRYPTING ? 15 : 0;
  s ^= key.roundKeys[first];
  for (int number = 1; number < min(rounds, lastRound + 1); ++number) {
    uvec4 b = DECRYPTING ? s.wxyz : s.yzwx;
    uvec4 d = b.zwxy;
    s = uvec4(mixed(s.x, b.x, s.z, d.x), mixed(s.y, b.y, s.w, d.y), mixed(s.z, b.z, s.x, d.z), mixed(s.w, b.w, s.y, d.w)) ^ key.roundKeys[first + number];
  }
  if (lastRound < rounds) return s;
  uvec4 b = DECRYPTING ? s.wxyz : s.yzwx;
  uvec4 d = b.zwxy;
  return uvec4(unmixed(s.x, b.x, s.z, d.x), unmixed(s.y, b.y, s.w, d.y), unmixed(s.z, b.z, s.x, d.z), unmixed(s.w, b.w, s.y, d.w)) ^ key.roundKeys[first + rounds];
}

uvec4 swapWords(uvec4 v) { return uvec4(swapBytes(v.x), swapBytes(v.y), swapBytes(v.z), swapBytes(v.w)); }

uvec4 counterOf(uint index) {
  uvec4 counter = swapWords(start);
  counter.w += index;
  uint carry = uint(counter.w < index);
  counter.z += carry;
  carry &= uint(counter.z == 0u);
  counter.y += carry;
  counter.x += carry & uint(counter.y == 0u);
  return swapWords(counter);
}

void main() {
  uint index = pixelIndex();
  result = COUNTING ? cipher(counterOf(index)) ^ inputAt(index) : cipher(inputAt(index));
  if (CHAINED) result ^= index == 0u ? start : inputAt(index - 1u);
}
