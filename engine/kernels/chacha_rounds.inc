// ChaCha20's state and rounds (RFC 8439). They have no branch and no table.

struct ChaChaState {
  uvec4 a;
  uvec4 b;
  uvec4 c;
  uvec4 d;
};

PXC_DEVICE_FN uvec4 rotatedLeft(uvec4 v, uint bits) {
  return uvec4(rotateRight(v.x, 32u - bits), rotateRight(v.y, 32u - bits), rotateRight(v.z, 32u - bits),
               rotateRight(v.w, 32u - bits));
}

PXC_DEVICE_FN ChaChaState columnRound(ChaChaState s) {
  s.a = s.a + s.b;
  s.d = rotatedLeft(s.d ^ s.a, 16u);
  s.c = s.c + s.d;
  s.b = rotatedLeft(s.b ^ s.c, 12u);
  s.a = s.a + s.b;
  s.d = rotatedLeft(s.d ^ s.a, 8u);
  s.c = s.c + s.d;
  s.b = rotatedLeft(s.b ^ s.c, 7u);
  return s;
}

// Turns diagonals into columns, or back.
PXC_DEVICE_FN ChaChaState diagonalised(ChaChaState s, bool back) {
  s.b = back ? uvec4(s.b.w, s.b.x, s.b.y, s.b.z) : uvec4(s.b.y, s.b.z, s.b.w, s.b.x);
  s.c = uvec4(s.c.z, s.c.w, s.c.x, s.c.y);
  s.d = back ? uvec4(s.d.y, s.d.z, s.d.w, s.d.x) : uvec4(s.d.w, s.d.x, s.d.y, s.d.z);
  return s;
}

PXC_DEVICE_FN ChaChaState doubleRound(ChaChaState s) {
  return diagonalised(columnRound(diagonalised(columnRound(s), false)), true);
}

PXC_DEVICE_FN ChaChaState stateSum(ChaChaState s, ChaChaState other) {
  s.a = s.a + other.a;
  s.b = s.b + other.b;
  s.c = s.c + other.c;
  s.d = s.d + other.d;
  return s;
}

PXC_DEVICE_FN uvec4 chaChaConstant() {
  return uvec4(0x61707865u, 0x3320646eu, 0x79622d32u, 0x6b206574u);  // "expand 32-byte k"
}
