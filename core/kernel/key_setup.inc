// Turns a secret into a KeyRecord. The S-box is computed, not looked up, so no address depends on the key.
// The includer provides what hkdf.inc needs, and includes that first.

// These work on the four bytes of a word at once.
PXC_DEVICE_FN uint bytesTimesTwo(uint bytes) {
  return ((bytes & 0x7f7f7f7fu) << 1) ^ (((bytes >> 7) & 0x01010101u) * 0x1bu);
}

PXC_DEVICE_FN uint bytesProduct(uint a, uint b) {
  uint product = 0u;
  PXC_UNROLL
  for (uint bit = 0u; bit < 8u; ++bit) {
    product ^= a & (((b >> bit) & 0x01010101u) * 0xffu);
    a = bytesTimesTwo(a);
  }
  return product;
}

PXC_DEVICE_FN uint substituteBytes(uint bytes) {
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

PXC_DEVICE_FN void expandAesKey(uint slot, uint keyWords) {
  uint roundConstant = 1u;
  PXC_ROLLED
  for (uint i = 0u; i < keyWords; ++i) scratch.words[i] = keys[slot].secret[i];
  PXC_ROLLED
  for (uint i = keyWords; i < 4u * (keyWords + 7u); ++i) {
    uint word = scratch.words[i - 1u];
    uint phase = i % keyWords;
    if (phase == 0u || (keyWords == 8u && phase == 4u)) word = substituteBytes(word);
    if (phase == 0u) {
      word = rotateRight(word, 8u) ^ roundConstant;
      roundConstant = bytesTimesTwo(roundConstant);
    }
    scratch.words[i] = scratch.words[i - keyWords] ^ word;
  }
  PXC_ROLLED
  for (uint i = 0u; i < keyWords + 7u; ++i) {
    keys[slot].roundKeys[i] = uvec4(scratch.words[4u * i], scratch.words[4u * i + 1u],
                                    scratch.words[4u * i + 2u], scratch.words[4u * i + 3u]);
  }
}

PXC_DEVICE_FN uint finishColumn(uint a, uint b, uint c, uint d, bool mixed) {
  uint column = substituteBytes((a & 0xffu) | (b & 0xff00u) | (c & 0xff0000u) | (d & 0xff000000u));
  uint pairs = column ^ rotateRight(column, 8u);
  return mixed ? bytesTimesTwo(pairs) ^ rotateRight(column, 8u) ^ rotateRight(pairs, 16u) : column;
}

PXC_DEVICE_FN uvec4 encryptZeros(uint slot, uint rounds) {
  uvec4 s = keys[slot].roundKeys[0];
  PXC_ROLLED
  for (uint i = 1u; i <= rounds; ++i) {
    bool mixed = i < rounds;
    s = keys[slot].roundKeys[i] ^
        uvec4(finishColumn(s.x, s.y, s.z, s.w, mixed), finishColumn(s.y, s.z, s.w, s.x, mixed),
              finishColumn(s.z, s.w, s.x, s.y, mixed), finishColumn(s.w, s.x, s.y, s.z, mixed));
  }
  return s;
}

// For one thread. Returns the hash key, if the request has a use for one.
PXC_DEVICE_FN uvec4 setUpKey() {
  uint slot = request.slot;
  if (request.parent == kNoSlot) {
    for (uint i = 0u; i < 16u; ++i) keys[slot].secret[i] = request.material[i];
  } else {
    deriveSecret();
  }
  keys[slot].size = request.size;
  if ((request.expansions & kExpandAes) != 0u) expandAesKey(slot, request.size / 4u);
  if ((request.expansions & kExpandGhash) == 0u) return uvec4(0u);
  return swapWords(encryptZeros(slot, request.size / 4u + 6u));
}

// For each of kPowerCount threads.
PXC_DEVICE_FN void setUpPower(uvec4 hashKey, uint index) {
  if ((request.expansions & kExpandGhash) == 0u) return;
  uvec4 power = uvec4(0x80000000u, 0u, 0u, 0u);
  PXC_ROLLED
  for (uint exponent = (index & 15u) << (4u * (index / 16u)); exponent != 0u; exponent >>= 1) {
    if ((exponent & 1u) != 0u) power = fieldProduct(power, hashKey);
    hashKey = fieldProduct(hashKey, hashKey);
  }
  keys[request.slot].powers[index] = power;
}
