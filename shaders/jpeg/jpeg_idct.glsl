// The inverse DCT of Loeffler, Ligtenberg and Moschytz in fixed point. It has 13-bit factors and keeps two
// spare bits between its passes, as libjpeg's accurate method does, so the two give the same samples.

#define FIXED(factor) int((factor) * 8192.0 + 0.5)

// sqrt(2) cos(k pi / 16)
const float c1 = 1.387039845, c2 = 1.306562965, c3 = 1.175875602, c5 = 0.785694958, c6 = 0.541196100, c7 = 0.275899379;

// Transforms the eight values of `block` at first, first + stride and so on.
void inverseDct8(inout int block[64], uint first, uint stride, int shift) {
  int v[8];
  PXC_UNROLL
  for (uint i = 0u; i < 8u; ++i) v[i] = block[first + i * stride];

  int turn = (v[2] + v[6]) * FIXED(c6);
  int outer = turn + v[2] * FIXED(c2 - c6);
  int inner = turn - v[6] * FIXED(c2 + c6);
  int sum = (v[0] + v[4]) * 8192 + (1 << (shift - 1));
  int difference = (v[0] - v[4]) * 8192 + (1 << (shift - 1));
  ivec4 even = ivec4(sum + outer, difference + inner, difference - inner, sum - outer);

  int all = (v[1] + v[3] + v[5] + v[7]) * FIXED(c3);
  int from17 = -(v[1] + v[7]) * FIXED(c3 - c7);
  int from35 = -(v[3] + v[5]) * FIXED(c1 + c3);
  int from37 = all - (v[3] + v[7]) * FIXED(c3 + c5);
  int from15 = all - (v[1] + v[5]) * FIXED(c3 - c5);
  ivec4 odd = ivec4(v[1] * FIXED(c1 + c3 - c5 - c7) + from17 + from15, v[3] * FIXED(c1 + c3 + c5 - c7) + from35 + from37,
                    v[5] * FIXED(c1 + c3 - c5 + c7) + from35 + from15, v[7] * FIXED(c3 + c5 - c1 - c7) + from17 + from37);

  PXC_UNROLL
  for (uint i = 0u; i < 4u; ++i) {
    block[first + i * stride] = (even[i] + odd[i]) >> shift;
    block[first + (7u - i) * stride] = (even[i] - odd[i]) >> shift;
  }
}

void inverseDct(inout int block[64]) {
  PXC_UNROLL
  for (uint column = 0u; column < 8u; ++column) inverseDct8(block, column, 8u, 11);
  PXC_UNROLL
  for (uint row = 0u; row < 8u; ++row) inverseDct8(block, 8u * row, 1u, 18);
}
