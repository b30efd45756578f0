// What the shaders of CTR and GCM share. The includer provides `rounds`, and the variant's folder counter_aes.glsl:
//   prepareTables()                  before anything else; follow with a barrier
//   encryptOne(block, key)           one block, with any key
//   prepareKey(key)                  the group's key, before a task's first batch; follow with a barrier
//   startBatch(block, counter, key)  begins kBatch counters, which lie the group's size apart
//   nextKeystream(block, counter)    for each of those in turn
#include "counter_aes.glsl"
// These two depend on the one above.
#include "engine/kernels/gf128.inc"
#include "engine/kernels/gcm.inc"
