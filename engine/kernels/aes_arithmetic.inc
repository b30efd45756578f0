// AES's steps as arithmetic. The S-box is computed, not looked up, so no address depends on a secret.

// These functions work on the four bytes of a word at once.
PXC_DEVICE_FN uint xtime(uint bytes) {
  return ((bytes & 0x7f7f7f7fu) << 1) ^ (((bytes >> 7) & 0x01010101u) * 0x1bu);
}

PXC_DEVICE_FN uint bytesProduct(uint a, uint b) {
  uint product = 0u;
  PXC_UNROLL
  for (uint bit = 0u; bit < 8u; ++bit) {
    product ^= a & (((b >> bit) & 0x01010101u) * 0xffu);
    a = xtime(a);
  }
  return product;
}

PXC_DEVICE_FN uint subWord(uint bytes) {
  uint inverse = 0x01010101u;  // becomes the 254th power
  PXC_ROLLED
  for (uint i = 0u; i < 7u; ++i) {
    bytes = bytesProduct(bytes, bytes);
    inverse = bytesProduct(inverse, bytes);
  }
  uint result = 0x63636363u;
  for (uint i = 0u; i < 5u; ++i) {
    result ^= inverse;
    inverse = ((inverse & 0x7f7f7f7fu) << 1) | ((inverse >> 7) & 0x01010101u);
  }
  return result;
}

PXC_DEVICE_FN uint mixColumn(uint column) {
  uint pairs = column ^ rotateRight(column, 8u);
  return xtime(pairs) ^ rotateRight(column, 8u) ^ rotateRight(pairs, 16u);
}

// InvMixColumns' polynomial is MixColumns' times 4x^2 + 5.
PXC_DEVICE_FN uint invMixColumn(uint column) {
  return mixColumn(column ^ xtime(xtime(column ^ rotateRight(column, 16u))));
}

// Word `index` of the schedule is this, XORed with the word that lies a key's length before it.
PXC_DEVICE_FN uint scheduleStep(uint previous, uint index, uint keyWords) {
  uint phase = index % keyWords;
  if (phase == 0u || (keyWords == 8u && phase == 4u)) previous = subWord(previous);
  if (phase != 0u) return previous;
  uint power = 1u << (index / keyWords - 1u);
  return rotateRight(previous, 8u) ^ (power & 0xffu) ^ ((power >> 8) * 0x1bu);
}
