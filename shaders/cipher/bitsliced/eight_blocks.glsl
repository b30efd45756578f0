// AES on eight blocks an invocation, with no table.
//
// Layout: plane b has bit b of all 128 bytes. Its four words are AES's rows, a word's bytes are the columns, and a
// byte's bits are the blocks. So ShiftRows rotates words, and MixColumns only XORs them. The group's round keys are
// spread to the same form in shared memory, where all invocations read the same address.
// Bound: integer logic, three quarters of it in the S-box.
// Timing: no branch or address depends on a secret.
#include "shaders/cipher/bitsliced/one_block.glsl"

const uint kBatch = 8u;
// A mode's code for a block is long, so eight copies of it would be slow to compile.
#define PXC_OVER_BATCH PXC_ROLLED

// Without shared key planes, each round spreads its own key. That suits a CPU, where loads are expensive.
layout(constant_id = 2) const bool kSharesKeyPlanes = true;

shared uvec4 keyPlanes[15u * 8u];

// A queue of blocks, each by rows; within cipherBatch, the planes. Its indices are constants, to keep it in registers.
uvec4 batch[8];

uvec4 rowsOrColumns(uvec4 block) { return transposed(block, 8u, 0x00ff00ffu, 0x0000ffffu); }

uvec4 planeOfKey(uvec4 rows, uint b) {
  uvec4 bits = rows >> b & 0x01010101u;
  return (bits << 8) - bits;
}

void shareKeyPlanes(uint key, uint firstKey) {
  if (!kSharesKeyPlanes) return;
  for (uint i = gl_LocalInvocationID.x; i < 8u * (rounds + 1u); i += gl_WorkGroupSize.x)
    keyPlanes[i] = planeOfKey(rowsOrColumns(keys[key].roundKeys[firstKey + i / 8u]), i % 8u);
}

uvec4 takeFromBatch() {
  uvec4 first = batch[0];
  PXC_UNROLL
  for (uint i = 0u; i < 7u; ++i) batch[i] = batch[i + 1u];
  return rowsOrColumns(first);
}

void addToBatch(uvec4 block) {
  takeFromBatch();
  batch[7] = rowsOrColumns(block);
}

void exchangeInBatch(uint distance, uint mask) {
  PXC_UNROLL
  for (uint pair = 0u; pair < 4u; ++pair) {
    uint low = pair / distance * 2u * distance + pair % distance;
    PXC_UNROLL
    for (uint row = 0u; row < 4u; ++row) exchangeBits(batch[low][row], batch[low + distance][row], distance, mask);
  }
}

// Transposes the batch from blocks to bit planes, or back.
void transposeBatch() {
  exchangeInBatch(1u, 0x55555555u);
  exchangeInBatch(2u, 0x33333333u);
  exchangeInBatch(4u, 0x0f0f0f0fu);
}

void addKeyPlanes(uint key, uint firstKey, uint round) {
  uvec4 rows = rowsOrColumns(keys[key].roundKeys[firstKey + round]);
  PXC_UNROLL
  for (uint b = 0u; b < 8u; ++b) batch[b] ^= kSharesKeyPlanes ? keyPlanes[8u * round + b] : planeOfKey(rows, b);
}

void substituteAndShift(bool inverse) {
  PXC_UNROLL
  for (uint row = 0u; row < 4u; ++row) {
    uint bit[8];
    PXC_UNROLL
    for (uint b = 0u; b < 8u; ++b) bit[b] = batch[b][row];
    substitutePlanes(bit, inverse);
    PXC_UNROLL
    for (uint b = 0u; b < 8u; ++b) batch[b][row] = rotateLeft(bit[b], 8u * (inverse ? row : (4u - row) % 4u));
  }
}

uvec4[8] planesTimesTwo(uvec4 p[8]) {
  return uvec4[8](p[7], p[0] ^ p[7], p[1], p[2] ^ p[7], p[3] ^ p[7], p[4], p[5], p[6]);
}

// The bitsliced form of mixColumn and invMixColumn.
void mixPlanes(bool inverse) {
  uvec4 pairs[8];
  if (inverse) {
    PXC_UNROLL
    for (uint b = 0u; b < 8u; ++b) pairs[b] = batch[b] ^ batch[b].zwxy;
    pairs = planesTimesTwo(planesTimesTwo(pairs));
    PXC_UNROLL
    for (uint b = 0u; b < 8u; ++b) batch[b] ^= pairs[b];
  }
  PXC_UNROLL
  for (uint b = 0u; b < 8u; ++b) pairs[b] = batch[b] ^ batch[b].yzwx;
  uvec4 doubled[8] = planesTimesTwo(pairs);
  PXC_UNROLL
  for (uint b = 0u; b < 8u; ++b) batch[b] = doubled[b] ^ batch[b].yzwx ^ pairs[b].zwxy;
}

void cipherBatch(uint key, uint firstKey, bool inverse) {
  transposeBatch();
  addKeyPlanes(key, firstKey, 0u);
  PXC_ROLLED
  for (uint round = 1u;; ++round) {
    substituteAndShift(inverse);
    if (round >= rounds) break;
    mixPlanes(inverse);
    addKeyPlanes(key, firstKey, round);
  }
  addKeyPlanes(key, firstKey, rounds);
  transposeBatch();
}
