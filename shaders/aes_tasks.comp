#version 450
// AES-CTR and AES-GCM: any key, size and alignment in each task.
//
// Layout: a workgroup takes a task, and its invocations take blocks in turn. Each hashes its own blocks with
// the hash key to the power of the workgroup's size. With a multiple of 256, one invocation's counters differ
// mostly in their second-last byte alone, which reaches just five lookups of the first two rounds.
// Bound: instruction issue, at five or six for each of a block's 133 lookups; for GCM, gf128.inc as well.
// Timing: see lane_aes.glsl and gf128.inc. Branches depend only on sizes, addresses and the block counter.
#extension GL_GOOGLE_include_directive : require
#include "dialect.glsl"
#include "lane_aes.glsl"

layout(constant_id = 3) const bool kGcm = false;

#include "tasks.glsl"

shared uint groupHash[4];

// Two rounds of a counter block, less all that its second-last byte touches.
struct RoundsCache {
  uint column;
  uvec4 state;
};

uint varyingTerm(uint counter) { return term((counter << 8) ^ roundKeys[0].w, 2u); }

uvec4 varyingState(uint column) { return uvec4(term(column, 1u), term(column, 0u), term(column, 3u), term(column, 2u)); }

RoundsCache cacheRounds(uvec4 block, uint counter) {
  uvec4 first = aesRound(uvec4(block.xyz, swapBytes(counter)) ^ roundKeys[0], 1u);
  return RoundsCache(first.y ^ varyingTerm(counter), aesRound(first, 2u) ^ varyingState(first.y));
}

uvec4 encryptCached(RoundsCache cache, uint counter) {
  return roundsFrom(3u, cache.state ^ varyingState(cache.column ^ varyingTerm(counter)));
}

void addToHash(uint message, uvec4 hash) {
  PXC_UNROLL
  for (uint i = 0u; i < 4u; ++i) atomicXor(groupHash[i], hash[i]);
  barrier();
  if (gl_LocalInvocationID.x != 0u) return;
  atomicXor(outcomes[message].x, groupHash[0]);
  atomicXor(outcomes[message].y, groupHash[1]);
  atomicXor(outcomes[message].z, groupHash[2]);
  atomicXor(outcomes[message].w, groupHash[3]);
}

void main() {
  const uint stride = gl_WorkGroupSize.x;
  fillLaneTable();
  if (gl_LocalInvocationID.x < 4u) groupHash[gl_LocalInvocationID.x] = 0u;

  Task task = tasks[firstTask + gl_WorkGroupID.x];
  uint key = messages[task.message].key;
  loadRoundKeys(key);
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
  RoundsCache cache = RoundsCache(0u, uvec4(0u));
  uint cachedCounter = ~(firstCounter + index);
  PXC_ROLLED
  for (; index < wholeBlocks; index += stride) {
    uvec4 block = inputBlocks[task.inputLow / 16u + index];
    if (!hashOnly) {
      uint counter = firstCounter + index;
      if (((counter ^ cachedCounter) & 0xffff00ffu) != 0u) {
        cache = cacheRounds(counterBlock, counter);
        cachedCounter = counter;
      }
      uvec4 result = block ^ encryptCached(cache, counter);
      outputBlocks[task.outputLow / 16u + index] = result;
      if (hashOutput) block = result;
    }
    if (kGcm) hash = fieldProduct(hash, hashStep) ^ swapWords(block);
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

  if (kGcm) addToHash(task.message, timesHashKeyPower(hash, key, task.blocksAfter + blocks - 1u - (index - stride)));
  reportIfCutShort();
}
