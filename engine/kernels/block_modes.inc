// The small steps of ECB, CBC and XTS. The includer provides `messages` and `streamStates`.

PXC_DEVICE_FN uint firstBytesOfWord(uint count, uint start) {
  return count >= start + 4u ? ~0u : count <= start ? 0u : (1u << (8u * (count - start))) - 1u;
}

// The first `count` bytes of one block, and the rest of another.
PXC_DEVICE_FN uvec4 spliced(uvec4 front, uvec4 back, uint count) {
  return back ^ ((front ^ back) & uvec4(firstBytesOfWord(count, 0u), firstBytesOfWord(count, 4u),
                                        firstBytesOfWord(count, 8u), firstBytesOfWord(count, 12u)));
}

// The bytes of padding that the task must add to its last block.
PXC_DEVICE_FN uint paddingToAdd(Task task) {
  return task.blocksAfter == 0u ? task.flags >> kPaddingShift : 0u;
}

PXC_DEVICE_FN bool checksPadding(Task task) {
  return task.blocksAfter == 0u && (task.flags & kCheckPadding) != 0u;
}

PXC_DEVICE_FN uvec4 withPadding(uvec4 block, uint count) {
  return spliced(block, uvec4(count * 0x01010101u), 16u - count);
}

// Returns the PKCS#7 padding's length, or zero if it is invalid. The time does not depend on how it is
// invalid.
PXC_DEVICE_FN uint paddingOf(uvec4 block) {
  uint count = block.w >> 24;
  uvec4 difference = block ^ withPadding(block, ((count - 1u) & 15u) + 1u);
  return (difference.x | difference.y | difference.z | difference.w) == 0u ? count : 0u;
}

// The ciphertext before a piece's first block.
PXC_DEVICE_FN uvec4 chainBefore(uint message) {
  if ((messages[message].flags & kFirstPiece) != 0u) return messages[message].counter;
  return streamStates[kBlocksPerState * messages[message].stateSlot];
}

PXC_DEVICE_FN void keepChain(uint message, uvec4 ciphertext) {
  if (messages[message].stateSlot != kNoSlot)
    streamStates[kBlocksPerState * messages[message].stateSlot] = ciphertext;
}

PXC_DEVICE_FN uvec4 sectorNumber(uint message, uint sector) {
  uvec4 first = messages[message].counter;
  uint intoY = first.x + sector < sector ? 1u : 0u;
  uint intoZ = first.y + intoY < intoY ? 1u : 0u;
  return first + uvec4(sector, intoY, intoZ, first.z + intoZ < intoZ ? 1u : 0u);
}

// XTS's field is little-endian, with x^128 = 1 + x + x^2 + x^7.
PXC_DEVICE_FN uvec4 withOverflow(uvec4 tweak, uint over) {
  return tweak ^
         uvec4(over ^ over << 1 ^ over << 2 ^ over << 7, over >> 31 ^ over >> 30 ^ over >> 25, 0u, 0u);
}

PXC_DEVICE_FN uvec4 tweakAfter32(uvec4 tweak) {
  return withOverflow(uvec4(0u, tweak.x, tweak.y, tweak.z), tweak.w);
}

// Advances the tweak by fewer than 32 blocks.
PXC_DEVICE_FN uvec4 tweakAfter(uvec4 t, uint blocks) {
  uint back = 31u - blocks;
  return withOverflow(uvec4(t.x << blocks, t.y << blocks | t.x >> 1 >> back, t.z << blocks | t.y >> 1 >> back,
                            t.w << blocks | t.z >> 1 >> back),
                      t.w >> 1 >> back);
}
