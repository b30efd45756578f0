// SHA-256 of padded blocks, whose bytes are in little-endian words. The includer provides `tables`.

struct HashDigest {
  uint words[8];
};

struct HashBlock {
  uint words[16];
};

PXC_DEVICE_FN HashDigest startHash() {
  HashDigest state;
  for (uint i = 0u; i < 8u; ++i) state.words[i] = tables.sha256Start[i];
  return state;
}

PXC_DEVICE_FN HashDigest hashBlock(HashDigest state, HashBlock block) {
  uint w[16];
  uint v[8];
  for (uint i = 0u; i < 16u; ++i) w[i] = swapBytes(block.words[i]);
  for (uint i = 0u; i < 8u; ++i) v[i] = state.words[i];
  PXC_ROLLED
  for (uint t = 0u; t < 64u; ++t) {
    uint first = v[7] + (rotateRight(v[4], 6u) ^ rotateRight(v[4], 11u) ^ rotateRight(v[4], 25u)) +
                 ((v[4] & v[5]) ^ (~v[4] & v[6])) + tables.sha256Rounds[t] + w[0];
    uint second = (rotateRight(v[0], 2u) ^ rotateRight(v[0], 13u) ^ rotateRight(v[0], 22u)) +
                  ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
    uint scheduled = w[0] + (rotateRight(w[1], 7u) ^ rotateRight(w[1], 18u) ^ (w[1] >> 3)) + w[9] +
                     (rotateRight(w[14], 17u) ^ rotateRight(w[14], 19u) ^ (w[14] >> 10));
    // Mesa 22.3 miscompiles this loop in a fragment shader if it counts down.
    PXC_UNROLL
    for (uint i = 0u; i < 7u; ++i) v[7u - i] = v[6u - i];
    v[4] += first;
    v[0] = first + second;
    PXC_UNROLL
    for (uint i = 0u; i < 15u; ++i) w[i] = w[i + 1u];
    w[15] = scheduled;
  }
  for (uint i = 0u; i < 8u; ++i) state.words[i] += v[i];
  return state;
}

PXC_DEVICE_FN HashDigest finishHash(HashDigest state) {
  for (uint i = 0u; i < 8u; ++i) state.words[i] = swapBytes(state.words[i]);
  return state;
}
