// HKDF-SHA256 (RFC 5869) for one thread. The includer provides `keys`, `request` and `scratch`, and includes
// sha256.inc first. Branches and indices depend only on lengths.

struct HmacKey {
  uint words[16];
};

PXC_DEVICE_FN uint byteOf(uint word, uint index) { return (word >> (8u * (index & 3u))) & 0xffu; }

PXC_DEVICE_FN void appendByte(uint value) {
  scratch.words[scratch.size / 4u] |= value << (8u * (scratch.size & 3u));
  scratch.size += 1u;
}

PXC_DEVICE_FN HashDigest hashScratch() {
  uint bits = 8u * scratch.size;
  appendByte(0x80u);
  uint wordCount = (scratch.size + 8u + 63u) / 64u * 16u;
  scratch.words[wordCount - 1u] = swapBytes(bits);

  HashDigest state = startHash();
  for (uint start = 0u; start < wordCount; start += 16u) {
    HashBlock block;
    for (uint i = 0u; i < 16u; ++i) block.words[i] = scratch.words[start + i];
    state = hashBlock(state, block);
  }
  return finishHash(state);
}

PXC_DEVICE_FN void startPadded(HmacKey key, uint pad) {
  PXC_ROLLED
  for (uint i = 16u; i < kScratchWords; ++i) scratch.words[i] = 0u;
  for (uint i = 0u; i < 16u; ++i) scratch.words[i] = key.words[i] ^ pad;
  scratch.size = 64u;
}

PXC_DEVICE_FN void appendDigest(HashDigest digest) {
  for (uint i = 0u; i < 8u; ++i) scratch.words[16u + i] = digest.words[i];
  scratch.size = 96u;
}

PXC_DEVICE_FN uint saltWord(uint index) {
  if (request.salt == kNoSlot) return request.material[index];
  return 4u * index < keys[request.salt].size ? keys[request.salt].secret[index] : 0u;
}

// Writes the secret of the requested key. Step 0 extracts, and each later step expands 32 bytes.
PXC_DEVICE_FN void deriveSecret() {
  HmacKey key;
  HashDigest mac;
  for (uint i = 0u; i < 16u; ++i) key.words[i] = saltWord(i);
  for (uint i = 0u; i < 8u; ++i) mac.words[i] = 0u;

  PXC_ROLLED
  for (uint step = 0u; step <= (request.size + 31u) / 32u; ++step) {
    startPadded(key, 0x36363636u);
    if (step == 0u) {
      for (uint i = 0u; i < keys[request.parent].size; ++i)
        appendByte(byteOf(keys[request.parent].secret[i / 4u], i));
    } else {
      if (step > 1u) appendDigest(mac);
      for (uint i = 0u; i < request.infoSize; ++i) appendByte(byteOf(request.info[i / 4u], i));
      appendByte(step);
    }
    mac = hashScratch();
    startPadded(key, 0x5c5c5c5cu);
    appendDigest(mac);
    mac = hashScratch();

    for (uint i = 0u; i < 8u; ++i) {
      if (step == 0u) {
        key.words[i] = mac.words[i];
        key.words[8u + i] = 0u;
      } else {
        keys[request.slot].secret[8u * (step - 1u) + i] = mac.words[i];
      }
    }
  }
}
