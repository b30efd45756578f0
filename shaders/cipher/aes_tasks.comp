#version 450
// AES-CTR and AES-GCM: any key, size and alignment in each task.
//
// Layout: a workgroup takes tasks in turn, and keeps its tables while their key stays the same. Its invocations take a
// task's blocks in turn, so that the last has the last block. Each hashes its own with the hash key to the power of the
// workgroup's size.
// Bound and timing: see the variant's counter_aes.glsl; for GCM, group_ghash.glsl as well. Branches here depend only on
// sizes, addresses and the keys' slots.
#extension GL_GOOGLE_include_directive : require
#include "shaders/dialect.glsl"
#include "shaders/cipher/records.glsl"
#include "shaders/cipher/tasks.glsl"
#include "shaders/cipher/counter_mode.glsl"
#include "shaders/cipher/group_ghash.glsl"

layout(constant_id = 3) const bool kGcm = false;

const uint kStride = gl_WorkGroupSize.x;

// Returns the hash of the invocation's blocks.
uvec4 runTask(Task task, uint key, uint blocks) {
  uvec4 counterBlock = kGcm ? gcmCounter(task.message) : messages[task.message].counter;
  uint firstCounter = swapBytes(counterBlock.w) + task.firstBlock;
  bool hashOnly = kGcm && (task.flags & kHashOnly) != 0u;
  bool hashOutput = (task.flags & kHashOutput) != 0u;
  uint wholeBlocks = (task.inputLow | task.outputLow | task.skip) % 16u == 0u ? task.size / 16u : 0u;

  uvec4 hash = uvec4(0u);
  uint index = (gl_LocalInvocationID.x + blocks) % kStride;
  PXC_ROLLED
  while (index < wholeBlocks) {
    if (!hashOnly) startBatch(counterBlock, firstCounter + index, key);
    PXC_OVER_BATCH
    for (uint i = 0u; i < kBatch; ++i) {
      if (i > 0u && index >= wholeBlocks) break;
      uvec4 block = inputBlocks[task.inputLow / 16u + index];
      // With no branch between them, the product's lookups and AES's overlap.
      uvec4 product = kGcm ? timesHashFactor(hash) : hash;
      uvec4 result = block ^ nextKeystream(counterBlock, firstCounter + index);
      if (!hashOnly) outputBlocks[task.outputLow / 16u + index] = result;
      hash = (index >= kStride ? product : hash) ^ (hashOutput ? result : block);
      index += kStride;
    }
  }

  PXC_ROLLED
  for (; index < blocks; index += kStride) {
    int start = int(16u * index - task.skip);
    Ragged ragged = Ragged(max(-start, 0), min(int(task.size) - start, 16));
    uvec4 block = loadRagged(task.inputLow + uint(start), ragged);
    if (kGcm && index >= kStride) hash = timesHashFactorSlowly(hash);
    if (!hashOnly) {
      uvec4 keystream = encryptOne(uvec4(counterBlock.xyz, swapBytes(firstCounter + index)), key);
      uvec4 result = (block ^ keystream) & blockMask(ragged);
      storeRagged(task.outputLow + uint(start), ragged, result);
      if (hashOutput) block = result;
    }
    hash ^= block;
  }
  return hash;
}

// The power of the hash key for the invocation's place, which in a batch of whole messages is always the same.
uvec4 placePower;
uvec2 placePowerOf = uvec2(kNoSlot);

void addToGroup(uvec4 hash, uint key, uint exponent) {
  uint digitsLeft = 0u;
  if (placePowerOf != uvec2(key, exponent)) {
    placePowerOf = uvec2(key, exponent);
    placePower = keys[key].powers[exponent & 15u];
    digitsLeft = exponent >> 4;
  }
  // One loop finishes the power and then multiplies by it, so that the driver compiles a single product.
  PXC_ROLLED
  for (uint row = 16u;; row += 16u) {
    uvec4 product = fieldProduct(digitsLeft == 0u ? swapWords(hash) : keys[key].powers[row + (digitsLeft & 15u)], placePower);
    if (digitsLeft == 0u) {
      hash = product;
      break;
    }
    placePower = product;
    digitsLeft >>= 4;
  }
  PXC_UNROLL
  for (uint i = 0u; i < 4u; ++i) atomicXor(PXC_GROUP_SUM(i), hash[i]);
}

void main() {
  uint own = gl_LocalInvocationID.x;
  prepareTables();
  if (kGcm && own < 4u) PXC_GROUP_SUM(own) = 0u;
  uint factorsKey = kNoSlot;

  PXC_ROLLED
  for (uint number = gl_WorkGroupID.x; number < taskCount; number += gl_NumWorkGroups.x) {
    Task task = tasks[firstTask + number];
    uint key = messages[task.message].key;
    uint blocks = (task.skip + task.size + 15u) / 16u;
    if (kGcm && blocks > kStride && key != factorsKey) {
      setHashFactor(keys[key].powers[kStride < 256u ? 16u + kStride / 16u : 32u + kStride / 256u]);
      factorsKey = key;
    }
    prepareKey(key);
    barrier();
    uvec4 hash = runTask(task, key, blocks);
    // In a short task most invocations have no block, and their products would hold up the others'.
    if (kGcm && own + blocks >= kStride) addToGroup(hash, key, task.blocksAfter + (kStride - 1u - own));
    barrier();
    if (kGcm && own < 4u) {
      atomicXor(outcomes[task.message][own], PXC_GROUP_SUM(own));
      PXC_GROUP_SUM(own) = 0u;
    }
  }
  reportIfCutShort();
}
