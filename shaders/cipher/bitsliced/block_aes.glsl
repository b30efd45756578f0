// The bitsliced core of ECB, CBC and XTS. Layout, bound and timing: see eight_blocks.glsl.
#include "shaders/cipher/bitsliced/eight_blocks.glsl"

const uint kFirstKey = kInverse ? kInverseKeys : 0u;

void prepareTables() {}

void prepareKey(uint key) { shareKeyPlanes(key, kFirstKey); }

void transformBatch(uint key) { cipherBatch(key, kFirstKey, kInverse); }

uvec4 transform(uvec4 block, uint key) { return cipherOne(block, key, kFirstKey, kInverse); }
