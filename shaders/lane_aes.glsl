// AES by lookups in one T-table, for CTR and GCM.
//
// Layout: kCopies copies of the table, interleaved word by word. With 32, each lane of a 32-bank device reads
// only its own bank. Rotations stand in for the other three tables, for which there is no room.
// Timing: with 32 copies on such a device, no index changes the time or touches a cache.

#include "records.glsl"
layout(constant_id = 1) const uint kRounds = 10u;
layout(constant_id = 2) const uint kCopies = 32u;

#include "core/kernel/gf128.inc"
#include "core/kernel/gcm.inc"

shared uint laneTable[256u * kCopies];
uvec4 roundKeys[15];

// Follow with a barrier.
void fillLaneTable() {
  for (uint i = gl_LocalInvocationID.x; i < 256u * kCopies; i += gl_WorkGroupSize.x) laneTable[i] = tables.aes[i / kCopies];
}

void loadRoundKeys(uint key) {
  PXC_UNROLL
  for (uint i = 0u; i <= kRounds; ++i) roundKeys[i] = keys[key].roundKeys[i];
}

uint look(uint word, uint byte) {
  return laneTable[bitfieldExtract(word, int(8u * byte), 8) * kCopies + gl_LocalInvocationID.x % kCopies];
}

// What one byte of a column adds to a column of the next round.
uint term(uint word, uint byte) { return rotateLeft(look(word, byte), 8u * byte); }

uint column(uint a, uint b, uint c, uint d) { return term(a, 0u) ^ term(b, 1u) ^ term(c, 2u) ^ term(d, 3u); }

uvec4 aesRound(uvec4 s, uint round) {
  return roundKeys[round] ^ uvec4(column(s.x, s.y, s.z, s.w), column(s.y, s.z, s.w, s.x), column(s.z, s.w, s.x, s.y),
                                  column(s.w, s.x, s.y, s.z));
}

// Bytes 1 and 2 of an entry are the S-box.
uint lastColumn(uint a, uint b, uint c, uint d) {
  uint low = (look(a, 0u) & 0xff00u) | (look(b, 1u) & 0xff0000u);
  uint high = (look(c, 2u) & 0xff00u) | (look(d, 3u) & 0xff0000u);
  return low >> 8 | high << 8;
}

uvec4 roundsFrom(uint first, uvec4 s) {
  PXC_UNROLL
  for (uint round = first; round < kRounds; ++round) s = aesRound(s, round);
  return roundKeys[kRounds] ^ uvec4(lastColumn(s.x, s.y, s.z, s.w), lastColumn(s.y, s.z, s.w, s.x),
                                    lastColumn(s.z, s.w, s.x, s.y), lastColumn(s.w, s.x, s.y, s.z));
}

// For a block here and there: small code, not fast code.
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
