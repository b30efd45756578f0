#version 450
// AES-CTR and AES-GCM: any key, size and alignment in each task.
//
// Layout: a workgroup takes a task, and its invocations take blocks in turn. Each hashes its own blocks with
// the hash key to the power of the workgroup's size.
// Bound and timing: see the variant's counter_aes.glsl; for GCM, gf128.inc as well. Branches here depend only on
// sizes and addresses.
#extension GL_GOOGLE_include_directive : require
#include "shaders/dialect.glsl"
#include "shaders/cipher/records.glsl"
#include "shaders/cipher/tasks.glsl"
#include "shaders/cipher/counter_mode.glsl"

layout(constant_id = 3) const bool kGcm = false;

shared uint groupHash[4];

void addToGroup(uvec4 hash) {
  PXC_UNROLL
  for (uint i = 0u; i < 4u; ++i) atomicXor(groupHash[i], hash[i]);
}

void addGroupTo(uint message) {
  barrier();
  if (gl_LocalInvocationID.x != 0u) return;
  atomicXor(outcomes[message].x, groupHash[0]);
  atomicXor(outcomes[message].y, groupHash[1]);
  atomicXor(outcomes[message].z, groupHash[2]);
  atomicXor(outcomes[message].w, groupHash[3]);
}

void main() {
  const uint stride = gl_WorkGroupSize.x;
  prepareTables();
  if (gl_LocalInvocationID.x < 4u) groupHash[gl_LocalInvocationID.x] = 0u;

  Task task = tasks[firstTask + gl_WorkGroupID.x];
  uint key = messages[task.message].key;
  prepareKey(key);
  uvec4 hashStep = keys[key].powers[stride < 256u ? 16u + stride / 16u : 32u + stride / 256u];
  uvec4 counterBlock = kGcm ? gcmCounter(task.message) : messages[task.message].counter;
  uint firstCounter = swapBytes(counterBlock.w) + task.firstBlock;
  bool hashOnly = kGcm && (task.flags & kHashOnly) != 0u;
  bool hashOutput = (task.flags & kHashOutput) != 0u;
  uint blocks = (task.skip + task.size + 15u) / 16u;
  uint wholeBlocks = (task.inputLow | task.outputLow | task.skip) % 16u == 0u ? task.size / 16u : 0u;
  barrier();

  uvec4 hash = uvec4(0u);
  uint index = gl_LocalInvocationID.x;
  PXC_ROLLED
  while (index < wholeBlocks) {
    if (!hashOnly) startBatch(counterBlock, firstCounter + index, key);
    PXC_OVER_BATCH
    for (uint i = 0u; i < kBatch; ++i) {
      if (i > 0u && index >= wholeBlocks) break;
      uvec4 block = inputBlocks[task.inputLow / 16u + index];
      if (!hashOnly) {
        uvec4 result = block ^ nextKeystream(counterBlock, firstCounter + index);
        outputBlocks[task.outputLow / 16u + index] = result;
        if (hashOutput) block = result;
      }
      if (kGcm) hash = fieldProduct(hash, hashStep) ^ swapWords(block);
      index += stride;
    }
  }

  PXC_ROLLED
  for (; index < blocks; index += stride) {
    int start = int(16u * index - task.skip);
    Ragged ragged = Ragged(max(-start, 0), min(int(task.size) - start, 16));
    uvec4 block = loadRagged(task.inputLow + uint(start), ragged);
    if (!hashOnly) {
      uvec4 keystream = encryptOne(uvec4(counterBlock.xyz, swapBytes(firstCounter + index)), key);
      uvec4 result = (block ^ keystream) & blockMask(ragged);
      storeRagged(task.outputLow + uint(start), ragged, result);
      if (hashOutput) block = result;
    }
    if (kGcm) hash = fieldProduct(hash, hashStep) ^ swapWords(block);
  }

  // In a short task most invocations have no block, and their products would hold up the others'.
  if (kGcm && gl_LocalInvocationID.x < blocks)
    addToGroup(timesHashKeyPower(hash, key, task.blocksAfter + blocks - 1u - (index - stride)));
  if (kGcm) addGroupTo(task.message);
  reportIfCutShort();
}
