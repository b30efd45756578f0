// The lane-table core of ECB, CBC and XTS, with the inverse T-table for decryption.
// Layout, bound and timing: see lane_table.glsl.
#include "engine/kernels/aes_arithmetic.inc"
#include "shaders/cipher/lane_tables/lane_table.glsl"

void prepareTables() { fillLaneTable(kInverse); }

void prepareKey(uint key) {}

uint withoutMixing(uint column) { return kInverse ? mixColumn(column) : invMixColumn(column); }

// The last round is one like the others, with its mixing undone.
uvec4 transform(uvec4 s, uint key) {
  uint firstKey = kInverse ? kInverseKeys : 0u;
  PXC_ROLLED
  for (uint round = 0u; round < rounds; ++round) {
    s ^= keys[key].roundKeys[firstKey + round];
    uvec4 next = kInverse ? s.wxyz : s.yzwx;
    s = uvec4(column(s.x, next.x, s.z, next.z), column(s.y, next.y, s.w, next.w), column(s.z, next.z, s.x, next.x),
              column(s.w, next.w, s.y, next.y));
  }
  return keys[key].roundKeys[firstKey + rounds] ^
         uvec4(withoutMixing(s.x), withoutMixing(s.y), withoutMixing(s.z), withoutMixing(s.w));
}

uvec4 batch;

void addToBatch(uvec4 block) { batch = block; }

void transformBatch(uint key) { batch = transform(batch, key); }

uvec4 takeFromBatch() { return batch; }
