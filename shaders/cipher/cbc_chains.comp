#version 450
// Gives each task of a CBC decryption the ciphertext before it, which decrypting in place would overwrite. One
// invocation a task. It sees no secret.
#extension GL_GOOGLE_include_directive : require
#include "shaders/dialect.glsl"
#include "shaders/cipher/records.glsl"
#include "shaders/cipher/tasks.glsl"
#include "engine/kernels/block_modes.inc"

void main() {
  if (gl_GlobalInvocationID.x >= taskCount) return;
  uint number = firstTask + gl_GlobalInvocationID.x;
  Task task = tasks[number];
  if (task.firstBlock == 0u) workBlocks[number] = chainBefore(task.message);
  if (task.blocksAfter != 0u) workBlocks[number + 1u] = loadBlock(task.inputLow + task.size - 16u, 16u);
}
