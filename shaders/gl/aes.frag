// AES on one block a pixel. The S-box is a texture, as it is a colour map in the fixed variant; its multiples
// are worked out four at a time, which is quicker than fetching them from a larger table.
// DECRYPTING, COUNTING and CHAINED are defined as true or false.
// Bound: texture fetches, 17 a round. Timing: not protected, since their addresses depend on the key.
#include "shaders/gl/tile.glsl"
#include "engine/kernels/aes_arithmetic.inc"

uniform usampler2D sbox;  // 16 by 16, so that it lies in two cache lines
uniform uvec4 start;      // the first block's counter, or the ciphertext before it
uniform int rounds;
uniform int lastRound;  // less than `rounds` only to show the state on its way

uint lookUp(uint column, int row) {
  uint byte = column >> (8 * row);
  return texelFetch(sbox, ivec2(byte & 15u, (byte >> 4) & 15u), 0).x << (8 * row);
}

uint lookUpRows(uint a, uint b, uint c, uint d) { return lookUp(a, 0) | lookUp(b, 1) | lookUp(c, 2) | lookUp(d, 3); }

// ShiftRows and SubBytes, or their inverses.
uvec4 substituted(uvec4 s) {
  uvec4 next = DECRYPTING ? s.wxyz : s.yzwx;
  return uvec4(lookUpRows(s.x, next.x, s.z, next.z), lookUpRows(s.y, next.y, s.w, next.w),
               lookUpRows(s.z, next.z, s.x, next.x), lookUpRows(s.w, next.w, s.y, next.y));
}

uint mixed(uint column) { return DECRYPTING ? invMixColumn(column) : mixColumn(column); }

uvec4 cipher(uvec4 s) {
  const int firstKey = DECRYPTING ? 15 : 0;
  s ^= keyAt(firstKey);
  for (int number = 1; number <= min(rounds - 1, lastRound); ++number) {
    s = substituted(s);
    s = uvec4(mixed(s.x), mixed(s.y), mixed(s.z), mixed(s.w)) ^ keyAt(firstKey + number);
  }
  if (lastRound < rounds) return s;
  return substituted(s) ^ keyAt(firstKey + rounds);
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
