// The lane-table core of CTR and GCM. Layout, bound and timing: see lane_table.glsl.
//
// In a group of a multiple of 256, one invocation's counters differ mostly in their second-last byte alone, which
// reaches just five lookups of the first two rounds. That leaves 133 lookups a block.
#include "shaders/cipher/lane_tables/lane_table.glsl"

layout(constant_id = 1) const uint kRounds = 10u;

uvec4 roundKeys[15];

// Two rounds of a counter block, less all that its second-last byte touches.
uint cachedColumn = 0u;
uvec4 cachedState = uvec4(0u);
uint cachedCounter;  // with that byte cleared

void prepareTables() { fillLaneTable(false); }

void prepareKey(uint key) {
  PXC_UNROLL
  for (uint i = 0u; i <= kRounds; ++i) roundKeys[i] = keys[key].roundKeys[i];
  cachedCounter = ~0u;
}

uvec4 aesRound(uvec4 s, uint round) {
  return roundKeys[round] ^ uvec4(column(s.x, s.y, s.z, s.w), column(s.y, s.z, s.w, s.x), column(s.z, s.w, s.x, s.y),
                                  column(s.w, s.x, s.y, s.z));
}

// Bytes 1 and 2 of an entry are the S-box.
uint lastColumn(uint a, uint b, uint c, uint d) {
  uint low = (lookUp(a, 0u) & 0xff00u) | (lookUp(b, 1u) & 0xff0000u);
  uint high = (lookUp(c, 2u) & 0xff00u) | (lookUp(d, 3u) & 0xff0000u);
  return low >> 8 | high << 8;
}

uvec4 roundsFrom(uint first, uvec4 s) {
  PXC_UNROLL
  for (uint round = first; round < kRounds; ++round) s = aesRound(s, round);
  return roundKeys[kRounds] ^ uvec4(lastColumn(s.x, s.y, s.z, s.w), lastColumn(s.y, s.z, s.w, s.x),
                                    lastColumn(s.z, s.w, s.x, s.y), lastColumn(s.w, s.x, s.y, s.z));
}

// Encrypts an occasional block. This is written for small code, not for speed.
uvec4 encryptOne(uvec4 s, uint key) {
  s ^= keys[key].roundKeys[0];
  PXC_ROLLED
  for (uint round = 1u; round <= kRounds; ++round) {
    uvec4 next = keys[key].roundKeys[round];
    PXC_ROLLED
    for (uint i = 0u; i < 4u; ++i) {
      next.x ^= round < kRounds ? column(s.x, s.y, s.z, s.w) : lastColumn(s.x, s.y, s.z, s.w);
      next = next.yzwx;
      s = s.yzwx;
    }
    s = next;
  }
  return s;
}

uint varyingTerm(uint counter) { return term((counter << 8) ^ roundKeys[0].w, 2u); }

uvec4 varyingState(uint column) { return uvec4(term(column, 1u), term(column, 0u), term(column, 3u), term(column, 2u)); }

void startBatch(uvec4 block, uint counter, uint key) {}

uvec4 nextKeystream(uvec4 block, uint counter) {
  if ((counter & 0xffff00ffu) != cachedCounter) {
    uvec4 first = aesRound(uvec4(block.xyz, swapBytes(counter)) ^ roundKeys[0], 1u);
    cachedColumn = first.y ^ varyingTerm(counter);
    cachedState = aesRound(first, 2u) ^ varyingState(first.y);
    cachedCounter = counter & 0xffff00ffu;
  }
  return roundsFrom(3u, cachedState ^ varyingState(cachedColumn ^ varyingTerm(counter)));
}
