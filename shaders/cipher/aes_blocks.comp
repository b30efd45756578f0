#version 450
// AES-ECB in both directions, and CBC decryption: any key, size and alignment in each task.
//
// Layout: a workgroup takes a task, and its invocations take blocks in turn. In CBC they pass their ciphertext to
// their neighbours through shared memory, because decrypting in place overwrites it.
// Bound and timing: see the variant's block_aes.glsl. Branches here depend only on sizes and addresses.
#extension GL_GOOGLE_include_directive : require
#include "shaders/cipher/block_mode.glsl"

layout(constant_id = 3) const bool kChained = false;

shared uvec4 rowText[kChained ? gl_WorkGroupSize.x : 1u];

uvec4 beforeRow;

// Every invocation must call this, since it has barriers.
uvec4 textBefore(uvec4 text) {
  uint own = gl_LocalInvocationID.x;
  rowText[own] = text;
  barrier();
  uvec4 previous = own == 0u ? beforeRow : rowText[own - 1u];
  beforeRow = rowText[gl_WorkGroupSize.x - 1u];
  barrier();
  return previous;
}

void finishBlock(Task task, uint index, uvec4 text, uvec4 result) {
  bool isLast = index == task.size / 16u - 1u;
  uint padding = 0u;
  if (isLast && checksPadding(task)) {
    padding = paddingOf(result);
    outcomes[task.message].x = padding;
  }
  if (kChained && isLast && task.blocksAfter == 0u) keepChain(task.message, text);
  storeBlock(task.outputLow + 16u * index, 16u - padding, result);
}

void main() {
  const uint stride = gl_WorkGroupSize.x;
  prepareTables();
  Task task = tasks[firstTask + gl_WorkGroupID.x];
  uint key = messages[task.message].key;
  prepareKey(key);
  barrier();
  uint blocks = task.size / 16u;
  if (kChained) beforeRow = workBlocks[firstTask + gl_WorkGroupID.x];

  PXC_ROLLED
  for (uint first = 0u; first < blocks; first += kBatch * stride) {
    uvec4 text;
    PXC_OVER_BATCH
    for (uint i = 0u; i < kBatch; ++i) {
      uint index = first + i * stride + gl_LocalInvocationID.x;
      text = index < blocks ? loadPadded(task, index) : uvec4(0u);
      addToBatch(text);
    }
    if (first + gl_LocalInvocationID.x < blocks) transformBatch(key);
    PXC_OVER_BATCH
    for (uint i = 0u; i < kBatch; ++i) {
      if (i > 0u && first + i * stride >= blocks) break;
      uint index = first + i * stride + gl_LocalInvocationID.x;
      // A second load is cheaper than registers for a whole batch of ciphertext.
      if (kChained && kBatch > 1u && index < blocks) text = loadPadded(task, index);
      uvec4 result = takeFromBatch();
      if (kChained) result ^= textBefore(text);
      if (index < blocks) finishBlock(task, index, text, result);
    }
  }
  reportIfCutShort();
}
