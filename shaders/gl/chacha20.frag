// ChaCha20. A pixel holds a quarter of a block, so four pixels each work out the block and keep one row.
// Bound: integer arithmetic. Timing: no branch or address depends on the key.
#include "shaders/gl/tile.glsl"

uniform uvec4 start;  // the first block's counter and nonce

const uvec4 kExpand32ByteK = uvec4(0x61707865u, 0x3320646eu, 0x79622d32u, 0x6b206574u);

uvec4 rotateEach(uvec4 words, uint bits) { return words << bits | words >> (32u - bits); }

void quarterRounds(inout uvec4 a, inout uvec4 b, inout uvec4 c, inout uvec4 d) {
  a += b;
  d = rotateEach(d ^ a, 16u);
  c += d;
  b = rotateEach(b ^ c, 12u);
  a += b;
  d = rotateEach(d ^ a, 8u);
  c += d;
  b = rotateEach(b ^ c, 7u);
}

void main() {
  uint index = pixelIndex();
  uvec4 counter = start;
  counter.x += index / 4u;
  counter.y += uint(counter.x < start.x);

  uvec4 low = keyAt(0);
  uvec4 high = keyAt(1);
  uvec4 a = kExpand32ByteK;
  uvec4 b = low;
  uvec4 c = high;
  uvec4 d = counter;
  for (int doubleRound = 0; doubleRound < 10; ++doubleRound) {
    quarterRounds(a, b, c, d);
    quarterRounds(a, b.yzwx, c.zwxy, d.wxyz);
  }
  uint row = index % 4u;
  uvec4 keystream = row < 2u ? (row == 0u ? a + kExpand32ByteK : b + low)
                             : (row == 2u ? c + high : d + counter);
  result = inputAt(index) ^ keystream;
}
