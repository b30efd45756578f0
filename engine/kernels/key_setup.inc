// Turns a secret into a KeyRecord. No address depends on the key.
// The includer provides what hkdf.inc needs, and includes that and aes_arithmetic.inc first.

PXC_DEVICE_FN void expandAesKey(uint slot, uint keyWords, bool tweak) {
  PXC_ROLLED
  for (uint i = 0u; i < keyWords; ++i) scratch.words[i] = keys[slot].secret[tweak ? keyWords + i : i];
  PXC_ROLLED
  for (uint i = keyWords; i < 4u * (keyWords + 7u); ++i) {
    scratch.words[i] = scratch.words[i - keyWords] ^ scheduleStep(scratch.words[i - 1u], i, keyWords);
  }
  PXC_ROLLED
  for (uint i = 0u; i < keyWords + 7u; ++i) {
    keys[slot].roundKeys[tweak ? kTweakKeys + i : i] =
        uvec4(scratch.words[4u * i], scratch.words[4u * i + 1u], scratch.words[4u * i + 2u],
              scratch.words[4u * i + 3u]);
  }
}

// Makes the round keys of FIPS 197's equivalent inverse cipher.
PXC_DEVICE_FN void invertAesKey(uint slot, uint rounds) {
  PXC_ROLLED
  for (uint i = 0u; i <= rounds; ++i) {
    uvec4 key = keys[slot].roundKeys[rounds - i];
    if (i != 0u && i != rounds)
      key = uvec4(invMixColumn(key.x), invMixColumn(key.y), invMixColumn(key.z), invMixColumn(key.w));
    keys[slot].roundKeys[kInverseKeys + i] = key;
  }
}

PXC_DEVICE_FN uint finishColumn(uint a, uint b, uint c, uint d, bool mixed) {
  uint column = subWord((a & 0xffu) | (b & 0xff00u) | (c & 0xff0000u) | (d & 0xff000000u));
  return mixed ? mixColumn(column) : column;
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

// One thread calls this. It returns the GHASH key, if the request needs one.
PXC_DEVICE_FN uvec4 setUpKey() {
  uint slot = request.slot;
  if (request.parent == kNoSlot) {
    for (uint i = 0u; i < 16u; ++i) keys[slot].secret[i] = request.material[i];
  } else {
    deriveSecret();
  }
  keys[slot].size = request.size;
  if ((request.expansions & kExpandAes) == 0u) return uvec4(0u);
  uint keyCount = (request.expansions & kExpandTweak) != 0u ? 2u : 1u;
  uint keyWords = request.size / 4u / keyCount;
  PXC_ROLLED
  for (uint i = 0u; i < keyCount; ++i) expandAesKey(slot, keyWords, i == 1u);
  if ((request.expansions & kExpandInverse) != 0u) invertAesKey(slot, keyWords + 6u);
  if ((request.expansions & kExpandGhash) == 0u) return uvec4(0u);
  return swapWords(encryptZeros(slot, keyWords + 6u));
}

// Each of kPowerCount threads calls this, to compute one power of the GHASH key.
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
