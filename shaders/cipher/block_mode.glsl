// What the shaders of ECB, CBC and XTS start with. The variant's folder provides block_aes.glsl:
//   prepareTables()        before anything else; follow with a barrier
//   transform(block, key)  one block, with any key
//   prepareKey(key)        the group's key, before any batch; follow with a barrier
//   addToBatch(block), kBatch times; then transformBatch(key); then takeFromBatch(), up to as often
#include "shaders/dialect.glsl"
#include "shaders/cipher/records.glsl"
#include "shaders/cipher/tasks.glsl"
#include "engine/kernels/block_modes.inc"

layout(constant_id = 1) const bool kInverse = false;

#include "block_aes.glsl"

uvec4 loadPadded(Task task, uint index) {
  uint padding = index == task.size / 16u - 1u ? paddingToAdd(task) : 0u;
  return withPadding(loadBlock(task.inputLow + 16u * index, 16u - padding), padding);
}
