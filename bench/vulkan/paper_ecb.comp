#version 450
// AES-128-ECB in the four forms of "GPU Encrypt: AES Encryption on Mobile Devices". UNSAFE: only the benchmark has
// this shader, and gives it only a test key.
//
// Layout: four T-tables of 1 KiB, in constant memory or copied once to shared memory. A group takes a run of
// blocks. Strided, each invocation has a run of its own within that; coalesced, they take the blocks in turn.
// Bound: lookups that are served one after another: each address of constant memory, or each in one shared bank.
// Timing: for that reason it depends on the key and the text.
#extension GL_GOOGLE_include_directive : require
#include "shaders/dialect.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const bool kSharedTables = false;
layout(constant_id = 2) const bool kCoalesced = false;

layout(push_constant) uniform Push {
  uint blockCount;
  uint blocksEach;
};
layout(binding = 0) readonly buffer Input { uvec4 inputBlocks[]; };
layout(binding = 1) writeonly buffer Output { uvec4 outputBlocks[]; };
layout(binding = 2) uniform Constants {
  uvec4 constantTables[256];  // one entry of each table
  uvec4 roundKeys[11];
};

shared uint sharedTables[4 * 256];

uint term(uvec4 s, uint row) {
  uint index = bitfieldExtract(s[row], int(8u * row), 8);
  return kSharedTables ? sharedTables[256u * row + index] : constantTables[index][row];
}

// Bytes 1 and 2 of the first table's entries are the S-box.
uint column(uvec4 s, bool last) {
  uvec4 terms = uvec4(term(s, 0u), term(s, 1u), term(s, 2u), term(s, 3u));
  if (!last) return terms.x ^ terms.y ^ terms.z ^ terms.w;
  return rotateRight((terms.x & 0xff00u) | (terms.y & 0xff0000u) | (terms.z & 0xff000000u) | (terms.w & 0xffu), 8u);
}

uvec4 aesRound(uvec4 s, bool last) {
  return uvec4(column(s, last), column(s.yzwx, last), column(s.zwxy, last), column(s.wxyz, last));
}

void main() {
  const uint size = gl_WorkGroupSize.x;
  uint own = gl_LocalInvocationID.x;
  if (kSharedTables) {
    for (uint i = own; i < 256u; i += size) {
      PXC_UNROLL
      for (uint row = 0u; row < 4u; ++row) sharedTables[256u * row + i] = constantTables[i][row];
    }
    barrier();
  }
  uint index = gl_WorkGroupID.x * size * blocksEach + (kCoalesced ? own : own * blocksEach);
  PXC_ROLLED
  for (uint done = 0u; done < blocksEach && index < blockCount; ++done) {
    uvec4 s = inputBlocks[index] ^ roundKeys[0];
    PXC_ROLLED
    for (uint round = 1u; round < 10u; ++round) s = aesRound(s, false) ^ roundKeys[round];
    outputBlocks[index] = aesRound(s, true) ^ roundKeys[10];
    index += kCoalesced ? size : 1u;
  }
}
