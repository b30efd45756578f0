// ChaCha20's block function (RFC 8439). The includer provides `keys`. It has no branch and no table.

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
PXC_DEVICE_FN ChaChaState sheared(ChaChaState s, bool back) {
  s.b = back ? uvec4(s.b.w, s.b.x, s.b.y, s.b.z) : uvec4(s.b.y, s.b.z, s.b.w, s.b.x);
  s.c = uvec4(s.c.z, s.c.w, s.c.x, s.c.y);
  s.d = back ? uvec4(s.d.y, s.d.z, s.d.w, s.d.x) : uvec4(s.d.w, s.d.x, s.d.y, s.d.z);
  return s;
}

PXC_DEVICE_FN ChaChaState chaChaStart(uint key, uvec4 counter) {
  ChaChaState s;
  s.a = uvec4(0x61707865u, 0x3320646eu, 0x79622d32u, 0x6b206574u);  // "expand 32-byte k"
  s.b = uvec4(keys[key].secret[0], keys[key].secret[1], keys[key].secret[2], keys[key].secret[3]);
  s.c = uvec4(keys[key].secret[4], keys[key].secret[5], keys[key].secret[6], keys[key].secret[7]);
  s.d = counter;
  return s;
}

// The keystream that many blocks of 64 bytes on. As in OpenSSL, the counter carries into its second word.
PXC_DEVICE_FN ChaChaState chaChaBlock(ChaChaState start, uint later) {
  start.d.x += later;
  start.d.y += start.d.x < later ? 1u : 0u;
  ChaChaState s = start;
  PXC_UNROLL
  for (uint i = 0u; i < 10u; ++i) s = sheared(columnRound(sheared(columnRound(s), false)), true);
  s.a = s.a + start.a;
  s.b = s.b + start.b;
  s.c = s.c + start.c;
  s.d = s.d + start.d;
  return s;
}
