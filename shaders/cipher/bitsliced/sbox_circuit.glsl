// AES's S-box on 32 bytes at once, as the circuit of 32 ANDs and 83 XORs in Boyar and Peralta's "New logic
// minimization techniques with applications to cryptology" (IACR ePrint 2009/191).
//
// Layout: word b has bit b of each byte. A byte is taken as two elements of GF(16), and inverted by way of its norm.
// Timing: there is nothing here but AND, XOR and NOT.

// An element of GF(16) as the nine sums of its bits that Karatsuba's method multiplies, or nine such products.
struct Nine {
  uvec3 low;
  uvec3 high;
  uvec3 both;
};

Nine products(Nine a, Nine b) { return Nine(a.low & b.low, a.high & b.high, a.both & b.both); }

// Changes the basis. `squares` is the part of the norm that is linear in the byte.
void splitByte(uint bit[8], out Nine a, out Nine b, out uvec4 squares) {
  uint sum65 = bit[6] ^ bit[5];
  b.both = uvec3(bit[7] ^ bit[4], bit[4] ^ bit[2], bit[7] ^ bit[2]);
  a.high.y = sum65 ^ bit[0];
  b.high = uvec3(bit[7] ^ bit[1], a.high.y ^ bit[1], a.high.y ^ bit[7]);
  b.low = uvec3(b.high.x ^ b.both.y, b.high.y ^ b.both.z, a.high.y ^ bit[4]);
  uint sum74321 = b.low.x ^ bit[3];
  a.low.x = sum74321 ^ bit[2];
  a.low.yz = uvec2(a.low.x ^ bit[0], bit[0]);
  squares.x = sum74321 ^ bit[6];
  a.both.xz = uvec2(squares.x ^ b.both.x, a.low.x ^ sum65);
  a.both.y = a.both.x ^ a.both.z;
  a.high.xz = uvec2(a.both.x ^ sum65, a.both.x ^ bit[0]);
  squares.yzw = uvec3(a.both.z ^ b.both.z, a.high.x ^ b.high.x, a.high.x ^ bit[7]);
}

uvec4 normOf(Nine a, Nine b, uvec4 squares) {
  Nine p = products(a, b);
  uvec2 both = p.both.yz ^ p.both.x;
  return uvec4(p.low.yz ^ p.low.x ^ both, p.high.yz ^ p.high.x ^ both) ^ squares;
}

// Inverts an element of GF(16), with five ANDs.
Nine reciprocalOf(uvec4 n) {
  uint xz = n.x & n.z;
  uint xy = n.x ^ n.y;
  uint xzw = xz ^ n.w;
  uint first = (xy & xzw) ^ n.y;
  uint third = ((n.y ^ xz) & (n.z ^ n.w)) ^ n.w;
  uint term = n.w & (xzw ^ third);
  uint fourth = term ^ (n.z ^ third);
  uint second = xy ^ (first & (xzw ^ term));
  uvec2 across = uvec2(first ^ third, second ^ fourth);
  return Nine(uvec3(third ^ fourth, fourth, third), uvec3(first ^ second, second, first),
              uvec3(across.x, across.x ^ across.y, across.y));
}

// Sums the products, changes the basis back and applies the affine map, all in one.
void joinByte(Nine a, Nine b, out uint bit[8]) {
  uint bBoth = b.both.x ^ b.both.y;
  uint firsts = a.low.x ^ a.high.x;
  uint lasts = a.high.z ^ b.high.y;
  uint inner = a.low.z ^ b.high.x ^ firsts;
  uint common76 = a.high.x ^ (a.both.x ^ a.both.y);
  uint outer = a.high.y ^ bBoth;
  uint common743 = b.low.x ^ b.low.y ^ outer;
  uint common521 = a.both.y ^ a.both.z ^ outer;
  uint common65 = a.high.y ^ common76;
  uint common52 = b.high.z ^ inner ^ common521;
  uint common43 = a.low.y ^ common743;
  bit[7] = common76 ^ common743;
  bit[4] = firsts ^ common43;
  bit[6] = ~(common65 ^ bit[4]);
  bit[5] = ~(b.both.y ^ b.both.z ^ (common65 ^ common52));
  bit[3] = a.low.z ^ a.high.z ^ common43;
  bit[2] = b.low.y ^ b.low.z ^ common52;
  bit[1] = ~(b.high.x ^ lasts ^ common521);
  bit[0] = ~(lasts ^ (bBoth ^ inner));
}

void undoAffineMap(inout uint bit[8]) {
  uint was[8] = bit;
  PXC_UNROLL
  for (uint b = 0u; b < 8u; ++b)
    bit[b] = was[(b + 2u) % 8u] ^ was[(b + 5u) % 8u] ^ was[(b + 7u) % 8u] ^ (b == 0u || b == 2u ? ~0u : 0u);
}

// The field's inversion is its own inverse, so the same circuit serves both directions.
void substitutePlanes(inout uint bit[8], bool inverse) {
  if (inverse) undoAffineMap(bit);
  Nine a;
  Nine b;
  uvec4 squares;
  splitByte(bit, a, b, squares);
  Nine reciprocal = reciprocalOf(normOf(a, b, squares));
  joinByte(products(a, reciprocal), products(b, reciprocal), bit);
  if (inverse) undoAffineMap(bit);
}
