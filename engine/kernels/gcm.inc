// The steps that start and end a GCM message. The includer provides `keys`, `messages`, `workBlocks` and
// `streamStates`.
#include "engine/kernels/hash_key_power.inc"

PXC_DEVICE_FN uvec4 gcmCounter(uint message) {
  uvec4 counter = messages[message].counter;
  uint mask = messages[message].nonceMask;
  if (mask != kNoSlot)
    counter = counter ^ uvec4(keys[mask].secret[0], keys[mask].secret[1], keys[mask].secret[2], 0u);

  uint first = messages[message].firstIvBlock;
  uint count = messages[message].ivBlockCount;
  uvec4 hash = uvec4(0u);
  PXC_ROLLED
  for (uint i = 0u; i < count; ++i) {
    hash = fieldProduct(hash ^ swapWords(workBlocks[first + i]), keys[messages[message].key].powers[1]);
  }
  return count == 0u ? counter : swapWords(hash);
}

// `hash` is the sum of the piece's blocks, each times the hash key once for every block after it. The result
// is all that the host sees, so it holds neither a bare hash nor the right tag for a forged message.
PXC_DEVICE_FN uvec4 gcmOutcome(uint message, uvec4 hash, uvec4 encryptedCounter) {
  MessageRecord record = messages[message];
  if ((record.flags & kFirstPiece) == 0u) {
    hash = hash ^
           timesHashKeyPower(streamStates[kBlocksPerState * record.stateSlot], record.key, record.newBlocks);
  }
  if ((record.flags & kLastPiece) == 0u) {
    streamStates[kBlocksPerState * record.stateSlot] = hash;
    return uvec4(0u);
  }
  hash = fieldProduct(hash, keys[record.key].powers[2]) ^
         fieldProduct(swapWords(record.lengths), keys[record.key].powers[1]);
  uvec4 tag = (swapWords(hash) ^ encryptedCounter) & record.tagMask;
  if ((record.flags & kCheckTag) == 0u) return tag;
  uvec4 difference = tag ^ record.tag;
  return uvec4((difference.x | difference.y | difference.z | difference.w) == 0u ? kAuthentic : 0u);
}
