// Encrypts XTS's sector numbers. Layout, bound and timing: see one_block.glsl.

// A lone block costs as much as three of a batch.
const uint kBlocksPerTweak = 32u;

void prepareTweakTables() {}

uvec4 firstTweak(uvec4 number, uint key) { return cipherOne(number, key, kTweakKeys, false); }
