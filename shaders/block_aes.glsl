// AES in either direction and with any size of key, for ECB, CBC and XTS.
//
// Layout and timing: as lane_aes.glsl, with the inverse T-table for decryption.
#include "records.glsl"
#include "tasks.glsl"
#include "core/kernel/aes_arithmetic.inc"
#include "core/kernel/block_modes.inc"

layout(constant_id = 1) const bool kInverse = false;
layout(constant_id = 2) const uint kCopies = 32u;

shared uint laneTable[256u * kCopies];

// Follow with a barrier.
void fillLaneTable() {
  for (uint i = gl_LocalInvocationID.x; i < 256u * kCopies; i += gl_WorkGroupSize.x)
    laneTable[i] = kInverse ? tables.inverseAes[i / kCopies] : tables.aes[i / kCopies];
}

uint term(uint word, uint byte) {
  uint index = bitfieldExtract(word, int(8u * byte), 8);
  return rotateLeft(laneTable[index * kCopies + gl_LocalInvocationID.x % kCopies], 8u * byte);
}

uint column(uint a, uint b, uint c, uint d) { return term(a, 0u) ^ term(b, 1u) ^ term(c, 2u) ^ term(d, 3u); }

uint withoutMixing(uint column) { return kInverse ? mixColumn(column) : unmixColumn(column); }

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

uvec4 loadPadded(Task task, uint index) {
  uint padding = index == task.size / 16u - 1u ? paddingToAdd(task) : 0u;
  return withPadding(loadBlock(task.inputLow + 16u * index, 16u - padding), padding);
}
