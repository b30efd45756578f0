#version 450
// AES-ECB in both directions, and CBC decryption: any key, size and alignment in each task.
//
// Layout: a workgroup takes a task, and its invocations take blocks in turn. In CBC they pass their ciphertext to
// their neighbours through shared memory, because decrypting in place overwrites it.
// Bound: instruction issue. Timing: see block_aes.glsl. Branches depend only on sizes and addresses.
#extension GL_GOOGLE_include_directive : require
#include "dialect.glsl"
#include "block_aes.glsl"

layout(constant_id = 3) const bool kChained = false;

shared uvec4 rowText[kChained ? gl_WorkGroupSize.x : 1u];

void main() {
  const uint stride = gl_WorkGroupSize.x;
  uint own = gl_LocalInvocationID.x;
  fillLaneTable();
  barrier();
  Task task = tasks[firstTask + gl_WorkGroupID.x];
  uint key = messages[task.message].key;
  uint blocks = task.size / 16u;
  uvec4 beforeRow = kChained ? workBlocks[firstTask + gl_WorkGroupID.x] : uvec4(0u);

  PXC_ROLLED
  for (uint row = 0u; row < blocks; row += stride) {
    uint index = row + own;
    uvec4 text = index < blocks ? loadPadded(task, index) : uvec4(0u);
    uvec4 previous = uvec4(0u);
    if (kChained) {
      rowText[own] = text;
      barrier();
      previous = own == 0u ? beforeRow : rowText[own - 1u];
      beforeRow = rowText[stride - 1u];
      barrier();
    }
    if (index < blocks) {
      uvec4 result = transform(text, key) ^ previous;
      uint padding = 0u;
      if (index == blocks - 1u && checksPadding(task)) {
        padding = paddingOf(result);
        outcomes[task.message].x = padding;
      }
      if (kChained && index == blocks - 1u && task.blocksAfter == 0u) keepChain(task.message, text);
      storeBlock(task.outputLow + 16u * index, 16u - padding, result);
    }
  }
  reportIfCutShort();
}
