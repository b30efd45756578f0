// ChaCha20's block function (RFC 8439). The includer provides `keys`. It has no branch and no table.
#include "engine/kernels/chacha_rounds.inc"

PXC_DEVICE_FN ChaChaState chaChaStart(uint key, uvec4 counter) {
  ChaChaState s;
  s.a = chaChaConstant();
  s.b = uvec4(keys[key].secret[0], keys[key].secret[1], keys[key].secret[2], keys[key].secret[3]);
  s.c = uvec4(keys[key].secret[4], keys[key].secret[5], keys[key].secret[6], keys[key].secret[7]);
  s.d = counter;
  return s;
}

// The keystream block that lies `later` blocks after `start`. As in OpenSSL, the counter carries into its
// second word.
PXC_DEVICE_FN ChaChaState chaChaBlock(ChaChaState start, uint later) {
  start.d.x += later;
  start.d.y += start.d.x < later ? 1u : 0u;
  ChaChaState s = start;
  PXC_UNROLL
  for (uint i = 0u; i < 10u; ++i) s = doubleRound(s);
  return stateSum(s, start);
}
