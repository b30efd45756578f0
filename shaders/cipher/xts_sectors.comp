#version 450
// AES-XTS in both directions: any key, size and alignment in each task.
//
// Layout: a workgroup takes a task, and divides into teams that each take a sector. A team has an invocation for
// about every kBlocksPerTweak blocks, and each encrypts the sector's number for itself.
// Bound and timing: see the variant's block_aes.glsl. Branches here depend only on sizes and addresses.
#extension GL_GOOGLE_include_directive : require
#include "shaders/cipher/block_mode.glsl"
#include "tweak_aes.glsl"

uvec4 laterTweak(uvec4 tweak, uint blocks) {
  PXC_ROLLED
  for (uint i = 0u; i < blocks / 32u; ++i) tweak = tweakAfter32(tweak);
  return tweakAfter(tweak, blocks % 32u);
}

// An invocation's position in a sector.
struct Walk {
  uint from;
  uint to;
  uint index;
  uvec4 tweak;
};

// Takes every `team`th block below `end`, as many as make a batch.
void runBatch(inout Walk walk, uint end, uint team, uint key) {
  uvec4 tweak = walk.tweak;
  PXC_OVER_BATCH
  for (uint i = 0u; i < kBatch; ++i) {
    uint index = walk.index + i * team;
    addToBatch(i == 0u || index < end ? loadBlock(walk.from + 16u * index, 16u) ^ tweak : uvec4(0u));
    if (kBatch > 1u) tweak = laterTweak(tweak, team);
  }
  transformBatch(key);
  PXC_OVER_BATCH
  for (uint i = 0u; i < kBatch; ++i) {
    if (i > 0u && walk.index >= end) break;
    storeBlock(walk.to + 16u * walk.index, 16u, takeFromBatch() ^ walk.tweak);
    walk.tweak = laterTweak(walk.tweak, team);
    walk.index += team;
  }
}

// Ciphertext stealing takes two passes, with this block's tweak and the next; decryption takes the next first.
void steal(uint from, uint to, uvec4 tweak, uint stolen, uint key) {
  uvec4 text = loadBlock(from, 16u);
  PXC_ROLLED
  for (uint turn = 0u; turn < 2u; ++turn) {
    uvec4 mask = kInverse == (turn == 0u) ? tweakAfter(tweak, 1u) : tweak;
    text = transform(text ^ mask, key) ^ mask;
    if (turn == 1u) break;
    uvec4 rest = loadBlock(from + 16u, stolen);
    // In place these are the same bytes, so the store is made to depend on the load. llvmpipe cannot take a memory
    // barrier that only some invocations reach.
    storeBlock(to + 16u, stolen, spliced(text, rest, stolen));
    text = spliced(rest, text, stolen);
  }
  storeBlock(to, 16u, text);
}

void main() {
  prepareTables();
  prepareTweakTables();
  Task task = tasks[firstTask + gl_WorkGroupID.x];
  uint key = messages[task.message].key;
  prepareKey(key);
  barrier();
  uint team = min(1u << max(findMSB(sectorSize / (16u * kBlocksPerTweak)), 0), gl_WorkGroupSize.x);
  uint member = gl_LocalInvocationID.x % team;

  PXC_ROLLED
  for (uint sector = gl_LocalInvocationID.x / team; sector * sectorSize < task.size; sector += gl_WorkGroupSize.x / team) {
    uint start = sector * sectorSize;
    uint size = min(sectorSize, task.size - start);
    uint stolen = size % 16u;
    uint end = size / 16u - min(stolen, 1u);
    Walk walk = Walk(task.inputLow + start, task.outputLow + start, member,
                     laterTweak(firstTweak(sectorNumber(task.message, task.firstBlock + sector), key), member));
    PXC_ROLLED
    while (walk.index < end) runBatch(walk, end, team, key);
    if (stolen > 0u && walk.index == end) steal(walk.from + 16u * end, walk.to + 16u * end, walk.tweak, stolen, key);
  }
  reportIfCutShort();
}
