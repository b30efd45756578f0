#version 450
// AES-XTS in both directions: any key, size and alignment in each task.
//
// Layout: a workgroup takes a task, and divides into teams that each take a sector. A team has an invocation for
// about every eight blocks, and each encrypts the sector's number for itself. That takes the forward S-box, of which
// each lane has a copy in its own bank, four entries to a word.
// Bound: instruction issue. Timing: see block_aes.glsl. Branches depend only on sizes and addresses.
#extension GL_GOOGLE_include_directive : require
#include "dialect.glsl"
#include "block_aes.glsl"

shared uint laneSbox[64u * kCopies];

void fillLaneSbox() {
  for (uint i = gl_LocalInvocationID.x; i < 64u * kCopies; i += gl_WorkGroupSize.x) {
    uint word = 0u;
    for (uint byte = 0u; byte < 4u; ++byte) word |= (tables.aes[i / kCopies * 4u + byte] >> 8 & 0xffu) << (8u * byte);
    laneSbox[i] = word;
  }
}

uint substituted(uint word, uint byte) {
  uint index = bitfieldExtract(word, int(8u * byte), 8);
  uint entries = laneSbox[index / 4u * kCopies + gl_LocalInvocationID.x % kCopies];
  return (entries >> (8u * (index % 4u)) & 0xffu) << (8u * byte);
}

uint tweakColumn(uint a, uint b, uint c, uint d, bool mixed) {
  uint column = substituted(a, 0u) | substituted(b, 1u) | substituted(c, 2u) | substituted(d, 3u);
  return mixed ? mixColumn(column) : column;
}

uvec4 firstTweak(uvec4 s, uint key) {
  PXC_ROLLED
  for (uint round = 0u; round < rounds; ++round) {
    s ^= keys[key].roundKeys[kTweakKeys + round];
    bool mixed = round + 1u < rounds;
    s = uvec4(tweakColumn(s.x, s.y, s.z, s.w, mixed), tweakColumn(s.y, s.z, s.w, s.x, mixed),
              tweakColumn(s.z, s.w, s.x, s.y, mixed), tweakColumn(s.w, s.x, s.y, s.z, mixed));
  }
  return s ^ keys[key].roundKeys[kTweakKeys + rounds];
}

uvec4 laterTweak(uvec4 tweak, uint blocks) {
  PXC_ROLLED
  for (uint i = 0u; i < blocks / 32u; ++i) tweak = tweakAfter32(tweak);
  return tweakAfter(tweak, blocks % 32u);
}

// Stealing takes two turns, with this block's tweak and the next; decryption takes the next first.
void runBlock(uint from, uint to, uvec4 tweak, uint stolen, uint key) {
  uvec4 text = loadBlock(from, 16u);
  PXC_ROLLED
  for (uint turn = 0u; turn < 2u; ++turn) {
    uvec4 mask = stolen > 0u && kInverse == (turn == 0u) ? tweakAfter(tweak, 1u) : tweak;
    text = transform(text ^ mask, key) ^ mask;
    if (stolen == 0u || turn == 1u) break;
    uvec4 rest = loadBlock(from + 16u, stolen);
    // In place these are the same bytes, so the store is made to depend on the load. llvmpipe cannot take a memory
    // barrier that only some invocations reach.
    storeBlock(to + 16u, stolen, spliced(text, rest, stolen));
    text = spliced(rest, text, stolen);
  }
  storeBlock(to, 16u, text);
}

void main() {
  fillLaneTable();
  fillLaneSbox();
  barrier();
  Task task = tasks[firstTask + gl_WorkGroupID.x];
  uint key = messages[task.message].key;
  uint team = min(1u << max(findMSB(sectorSize / 128u), 0), gl_WorkGroupSize.x);
  uint member = gl_LocalInvocationID.x % team;

  PXC_ROLLED
  for (uint sector = gl_LocalInvocationID.x / team; sector * sectorSize < task.size; sector += gl_WorkGroupSize.x / team) {
    uint start = sector * sectorSize;
    uint size = min(sectorSize, task.size - start);
    uvec4 tweak = laterTweak(firstTweak(sectorNumber(task.message, task.firstBlock + sector), key), member);
    PXC_ROLLED
    for (uint index = member; index < size / 16u; index += team) {
      uint at = start + 16u * index;
      runBlock(task.inputLow + at, task.outputLow + at, tweak, index == size / 16u - 1u ? size % 16u : 0u, key);
      tweak = laterTweak(tweak, team);
    }
  }
  reportIfCutShort();
}
