// HMAC-SHA-256 (RFC 2104) of a message in pieces, for one thread. The includer provides `keys` and `request`,
// and includes sha256.inc first. Branches and indices depend only on lengths.

PXC_DEVICE_FN uint macKeyWord(uint index) {
  return 4u * index < keys[request.key].size ? keys[request.key].secret[index] : 0u;
}

// The steps are the inner key, the message's blocks, the outer key and the inner digest. One loop takes them
// all, so that the compression function is compiled once.
PXC_DEVICE_FN void hashPiece() {
  uint outerKeyStep = request.blockCount + 1u;
  uint end = (request.flags & kLastPiece) != 0u ? outerKeyStep + 2u : outerKeyStep;
  HashDigest state;
  for (uint i = 0u; i < 8u; ++i) state.words[i] = keys[request.state].secret[i];
  HashDigest inner = state;
  PXC_ROLLED
  for (uint step = (request.flags & kFirstPiece) != 0u ? 0u : 1u; step < end; ++step) {
    HashBlock block;
    if (step == 0u || step == outerKeyStep) {
      inner = finishHash(state);
      state = startHash();
      for (uint i = 0u; i < 16u; ++i)
        block.words[i] = macKeyWord(i) ^ (step == 0u ? 0x36363636u : 0x5c5c5c5cu);
    } else if (step < outerKeyStep) {
      for (uint i = 0u; i < 16u; ++i) block.words[i] = request.words[16u * (step - 1u) + i];
    } else {
      for (uint i = 0u; i < 8u; ++i) {
        block.words[i] = inner.words[i];
        block.words[8u + i] = 0u;
      }
      block.words[8] = 0x80u;
      block.words[15] = swapBytes(8u * 96u);
    }
    state = hashBlock(state, block);
  }
  if ((request.flags & kLastPiece) != 0u) state = finishHash(state);
  for (uint i = 0u; i < 8u; ++i) keys[request.state].secret[i] = state.words[i];
}
