#version 450
// CBC encryption, in which each block waits for the one before.
//
// Layout: an invocation takes a task, so only a batch fills the device.
// Bound: the latency of each round. Timing: see the variant's block_aes.glsl.
#extension GL_GOOGLE_include_directive : require
#include "shaders/cipher/block_mode.glsl"

void main() {
  prepareTables();
  barrier();
  if (gl_GlobalInvocationID.x >= taskCount) return;
  Task task = tasks[firstTask + gl_GlobalInvocationID.x];
  uint key = messages[task.message].key;
  uvec4 chain = task.firstBlock == 0u ? chainBefore(task.message) : workBlocks[task.message];
  PXC_ROLLED
  for (uint index = 0u; index < task.size / 16u; ++index) {
    chain = transform(chain ^ loadPadded(task, index), key);
    storeBlock(task.outputLow + 16u * index, 16u, chain);
  }
  workBlocks[task.message] = chain;
  if (task.blocksAfter == 0u) keepChain(task.message, chain);
  reportIfCutShort();
}
