// X25519's function (RFC 7748) for one thread. The includer includes field25519.inc first, and provides
// scalarWord().
// Bound: the latency of some 2,800 products, one after another.
// Timing: every key takes the same steps. Its bits only make masks.

// The scalar is clamped: it is a multiple of 8, with bit 254 set.
PXC_DEVICE_FN uint scalarBit(int bit) {
  if (bit < 3) return 0u;
  return bit == 254 ? 1u : (scalarWord(bit / 32) >> (bit % 32)) & 1u;
}

// Montgomery's ladder, in the RFC's names.
PXC_DEVICE_FN Element multiply(Element x1) {
  Element x2 = elementOf(1u), z2 = elementOf(0u), x3 = x1, z3 = elementOf(1u);
  uint swapped = 0u;
  PXC_ROLLED
  for (int bit = 254; bit >= 0; --bit) {
    uint k = scalarBit(bit);
    swapIf(swapped ^ k, x2, x3);
    swapIf(swapped ^ k, z2, z3);
    swapped = k;

    Element a = plus(x2, z2), b = minus(x2, z2);
    Element aa = times(a, a), bb = times(b, b), e = minus(aa, bb);
    Element da = times(minus(x3, z3), a), cb = times(plus(x3, z3), b);
    Element sum = plus(da, cb), difference = minus(da, cb);
    x3 = times(sum, sum);
    z3 = times(x1, times(difference, difference));
    x2 = times(aa, bb);
    z2 = times(e, plusMultiple(aa, 121665u, e));
  }
  // The last bit is clear, so nothing is left swapped.
  return canonical(times(x2, inverseOf(z2)));
}
