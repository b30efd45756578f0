// One T-table in shared memory.
//
// Layout: kCopies copies of the table, interleaved word by word. With 32, each lane of a 32-bank device reads
// only its own bank. Rotations stand in for the other three tables, for which there is no room.
// Bound: instruction issue, at five or six for each lookup.
// Timing: with 32 copies on such a device, no index changes the time or touches a cache.

layout(constant_id = 2) const uint kCopies = 32u;

const uint kBatch = 1u;
#define PXC_OVER_BATCH PXC_UNROLL

shared uint laneTable[256u * kCopies];

void fillLaneTable(bool inverse) {
  for (uint i = gl_LocalInvocationID.x; i < 256u * kCopies; i += gl_WorkGroupSize.x)
    laneTable[i] = inverse ? tables.inverseAes[i / kCopies] : tables.aes[i / kCopies];
}

uint lookUp(uint word, uint byte) {
  return laneTable[bitfieldExtract(word, int(8u * byte), 8) * kCopies + gl_LocalInvocationID.x % kCopies];
}

// What one byte of a column adds to a column of the next round.
uint term(uint word, uint byte) { return rotateLeft(lookUp(word, byte), 8u * byte); }

uint column(uint a, uint b, uint c, uint d) { return term(a, 0u) ^ term(b, 1u) ^ term(c, 2u) ^ term(d, 3u); }
