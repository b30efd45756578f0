// The bitsliced core of CTR and GCM. Layout, bound and timing: see eight_blocks.glsl.
#include "shaders/cipher/bitsliced/eight_blocks.glsl"

// With no table for GHASH, every block takes a product.
#undef PXC_OVER_HALVES
#define PXC_OVER_HALVES PXC_UNROLL

void prepareTables() {}

void prepareKey(uint key) { shareKeyPlanes(key, 0u); }

void startBatch(uvec4 block, uint counter, uint key) {
  PXC_UNROLL
  for (uint i = 0u; i < kBatch; ++i)
    batch[i] = rowsOrColumns(uvec4(block.xyz, swapBytes(counter + i * gl_WorkGroupSize.x)));
  cipherBatch(key, 0u, false);
}

uvec4 nextKeystream(uvec4 block, uint counter) { return takeFromBatch(); }

uvec4 encryptOne(uvec4 block, uint key) { return cipherOne(block, key, 0u, false); }
