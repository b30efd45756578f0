// Poly1305 as ChaCha20-Poly1305 uses it (RFC 8439). The includer provides `messages`, `workBlocks` and
// `carries`, and includes chacha.inc first. No branch or address depends on a secret; exponents count blocks,
// and are public.

// A number modulo 2^130 - 5, in limbs of 26 bits that may run a little over.
struct Residue {
  uint limb[5];
};

#define PXC_LIMB 0x3ffffffu

PXC_DEVICE_FN Residue residueOf(uvec4 block, uint bit128) {
  Residue value;
  value.limb[0] = block.x & PXC_LIMB;
  value.limb[1] = (block.x >> 26 | block.y << 6) & PXC_LIMB;
  value.limb[2] = (block.y >> 20 | block.z << 12) & PXC_LIMB;
  value.limb[3] = (block.z >> 14 | block.w << 18) & PXC_LIMB;
  value.limb[4] = block.w >> 8 | bit128 << 24;
  return value;
}

PXC_DEVICE_FN Residue residueSum(Residue a, Residue b) {
  PXC_UNROLL
  for (uint i = 0u; i < 5u; ++i) a.limb[i] += b.limb[i];
  return a;
}

// `a` may be the sum of two products or blocks, but `b` may not.
PXC_DEVICE_FN Residue residueProduct(Residue a, Residue b) {
  Residue product;
  uint carry = 0u;
  PXC_UNROLL
  for (uint place = 0u; place < 5u; ++place) {
    Wide sum = wideOf(carry);
    PXC_UNROLL
    for (uint i = 0u; i < 5u; ++i)
      sum = plusProduct(sum, a.limb[i], b.limb[(place + 5u - i) % 5u] * (i > place ? 5u : 1u));
    product.limb[place] = wordAt(sum, 0u) & PXC_LIMB;
    carry = wordAt(sum, 26u);
  }
  product.limb[0] += 5u * carry;
  product.limb[1] += product.limb[0] >> 26;
  product.limb[0] &= PXC_LIMB;
  return product;
}

PXC_DEVICE_FN Residue timesPower(Residue value, Residue base, uint exponent) {
  PXC_ROLLED
  for (; exponent != 0u; exponent >>= 1) {
    if ((exponent & 1u) != 0u) value = residueProduct(value, base);
    base = residueProduct(base, base);
  }
  return value;
}

PXC_DEVICE_FN Residue powerOf(Residue base, uint exponent) {
  return timesPower(residueOf(uvec4(1u, 0u, 0u, 0u), 0u), base, exponent);
}

// For limbs below 2^32 - 2^6. Only the first is left to run over.
PXC_DEVICE_FN Residue carried(Residue value) {
  uint carry = 0u;
  PXC_UNROLL
  for (uint i = 0u; i < 5u; ++i) {
    value.limb[i] += carry;
    carry = value.limb[i] >> 26;
    value.limb[i] &= PXC_LIMB;
  }
  value.limb[0] += 5u * carry;
  return value;
}

// The keystream's block 0 is the key: the multiplier, and then the pad.
PXC_DEVICE_FN ChaChaState polyKeyOf(uint message) {
  ChaChaState start = chaChaStart(messages[message].key, messages[message].counter);
  start.d.x = 0u;
  return chaChaBlock(start, 0u);
}

PXC_DEVICE_FN Residue multiplierOf(ChaChaState polyKey) {
  return residueOf(polyKey.a & uvec4(0x0fffffffu, 0x0ffffffcu, 0x0ffffffcu, 0x0ffffffcu), 0u);
}

// Shares are added up in halves of limbs, so that a word has room for 2^18 of them.
PXC_DEVICE_FN uint halfLimb(Residue value, uint index) {
  return index % 2u == 0u ? value.limb[index / 2u] & 0x1fffu : value.limb[index / 2u] >> 13;
}

// From the ten sums of halves.
PXC_DEVICE_FN Residue joinedHalves(uvec4 first, uvec4 second, uvec4 third) {
  Residue value;
  value.limb[0] = first.x + ((first.y & 0x1fffu) << 13) + 5u * (third.y >> 13);
  value.limb[1] = first.z + ((first.w & 0x1fffu) << 13) + (first.y >> 13);
  value.limb[2] = second.x + ((second.y & 0x1fffu) << 13) + (first.w >> 13);
  value.limb[3] = second.z + ((second.w & 0x1fffu) << 13) + (second.y >> 13);
  value.limb[4] = third.x + ((third.y & 0x1fffu) << 13) + (second.w >> 13);
  return carried(value);
}

PXC_DEVICE_FN uvec4 polyTag(Residue value, uvec4 pad) {
  value = carried(carried(carried(value)));
  // It is now below 2^130. If adding 5 reaches that, it is at least the modulus, and the sum is what is left.
  uint over = 5u;
  PXC_UNROLL
  for (uint i = 0u; i < 5u; ++i) over = (value.limb[i] + over) >> 26;
  uvec4 low = uvec4(value.limb[0] | value.limb[1] << 26, value.limb[1] >> 6 | value.limb[2] << 20,
                    value.limb[2] >> 12 | value.limb[3] << 14, value.limb[3] >> 18 | value.limb[4] << 8);
  Wide x = plusProduct(plusProduct(wideOf(5u * over), low.x, 1u), pad.x, 1u);
  Wide y = plusProduct(plusProduct(wideOf(wordAt(x, 31u) >> 1), low.y, 1u), pad.y, 1u);
  Wide z = plusProduct(plusProduct(wideOf(wordAt(y, 31u) >> 1), low.z, 1u), pad.z, 1u);
  return uvec4(wordAt(x, 0u), wordAt(y, 0u), wordAt(z, 0u), (wordAt(z, 31u) >> 1) + low.w + pad.w);
}

// As gcmOutcome. The tasks have added up each block times the multiplier, once for every block after it.
PXC_DEVICE_FN uvec4 polyOutcome(uint message) {
  MessageRecord record = messages[message];
  uint sum = kBlocksPerSum * message;
  uint carry = kBlocksPerCarry * record.carry;
  Residue hash = joinedHalves(workBlocks[sum], workBlocks[sum + 1u], workBlocks[sum + 2u]);
  for (uint i = 0u; i < kBlocksPerSum; ++i) workBlocks[sum + i] = uvec4(0u);
  ChaChaState polyKey = polyKeyOf(message);
  Residue multiplier = multiplierOf(polyKey);
  if ((record.flags & kFirstPiece) == 0u) {
    Residue before;
    before.limb[0] = carries[carry].x;
    before.limb[1] = carries[carry].y;
    before.limb[2] = carries[carry].z;
    before.limb[3] = carries[carry].w;
    before.limb[4] = carries[carry + 1u].x;
    hash = carried(residueSum(hash, timesPower(before, multiplier, record.newBlocks)));
  }
  if ((record.flags & kLastPiece) == 0u) {
    carries[carry] = uvec4(hash.limb[0], hash.limb[1], hash.limb[2], hash.limb[3]);
    carries[carry + 1u] = uvec4(hash.limb[4]);
    return uvec4(0u);
  }
  hash = residueSum(residueProduct(hash, multiplier), residueOf(record.lengths, 1u));
  uvec4 tag = polyTag(residueProduct(hash, multiplier), polyKey.b);
  if ((record.flags & kCheckTag) == 0u) return tag;
  uvec4 difference = tag ^ record.tag;
  return uvec4((difference.x | difference.y | difference.z | difference.w) == 0u ? kAuthentic : 0u);
}
