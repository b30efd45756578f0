// Poly1305 as ChaCha20-Poly1305 uses it (RFC 8439). The includer provides `messages`, `workBlocks` and
// `streamStates`, and includes chacha.inc first. No branch or address depends on a secret.
#include "engine/kernels/poly1305_field.inc"

// Keystream block 0 is the one-time key: the multiplier r, and then the pad s.
PXC_DEVICE_FN ChaChaState polyKeyOf(uint message) {
  ChaChaState start = chaChaStart(messages[message].key, messages[message].counter);
  start.d.x = 0u;
  return chaChaBlock(start, 0u);
}

// Partial sums are accumulated in half-limbs, so that a word can add up 2^18 of them.
PXC_DEVICE_FN uint halfLimb(Residue value, uint index) {
  return index % 2u == 0u ? value.limb[index / 2u] & 0x1fffu : value.limb[index / 2u] >> 13;
}

// Rebuilds a residue from the ten sums of half-limbs.
PXC_DEVICE_FN Residue joinedHalves(uvec4 first, uvec4 second, uvec4 third) {
  Residue value;
  value.limb[0] = first.x + ((first.y & 0x1fffu) << 13) + 5u * (third.y >> 13);
  value.limb[1] = first.z + ((first.w & 0x1fffu) << 13) + (first.y >> 13);
  value.limb[2] = second.x + ((second.y & 0x1fffu) << 13) + (first.w >> 13);
  value.limb[3] = second.z + ((second.w & 0x1fffu) << 13) + (second.y >> 13);
  value.limb[4] = third.x + ((third.y & 0x1fffu) << 13) + (second.w >> 13);
  return carried(value);
}

// The counterpart of gcmOutcome. The tasks have added up each block times the multiplier, once for every
// block after it.
PXC_DEVICE_FN uvec4 polyOutcome(uint message) {
  MessageRecord record = messages[message];
  uint sum = kBlocksPerSum * message;
  uint state = kBlocksPerState * record.stateSlot;
  Residue hash = joinedHalves(workBlocks[sum], workBlocks[sum + 1u], workBlocks[sum + 2u]);
  for (uint i = 0u; i < kBlocksPerSum; ++i) workBlocks[sum + i] = uvec4(0u);
  ChaChaState polyKey = polyKeyOf(message);
  Residue multiplier = multiplierOf(polyKey);
  if ((record.flags & kFirstPiece) == 0u) {
    Residue before;
    before.limb[0] = streamStates[state].x;
    before.limb[1] = streamStates[state].y;
    before.limb[2] = streamStates[state].z;
    before.limb[3] = streamStates[state].w;
    before.limb[4] = streamStates[state + 1u].x;
    hash = carried(residueSum(hash, timesPower(before, multiplier, record.newBlocks)));
  }
  if ((record.flags & kLastPiece) == 0u) {
    streamStates[state] = uvec4(hash.limb[0], hash.limb[1], hash.limb[2], hash.limb[3]);
    streamStates[state + 1u] = uvec4(hash.limb[4]);
    return uvec4(0u);
  }
  hash = residueSum(residueProduct(hash, multiplier), residueOf(record.lengths, 1u));
  uvec4 tag = polyTag(residueProduct(hash, multiplier), polyKey.b);
  if ((record.flags & kCheckTag) == 0u) return tag;
  uvec4 difference = tag ^ record.tag;
  return uvec4((difference.x | difference.y | difference.z | difference.w) == 0u ? kAuthentic : 0u);
}
