#version 450
// ChaCha20 and ChaCha20-Poly1305: any key, size and alignment in each task.
//
// Layout: a workgroup takes a task, and its invocations take ChaCha20's blocks of 64 bytes in turn. Each hashes its
// own four blocks of 16, and then jumps over the others'.
// Bound: memory for ChaCha20; with Poly1305, integer arithmetic.
// Timing: no branch or address depends on a secret.
#extension GL_GOOGLE_include_directive : require
#include "shaders/dialect.glsl"
#include "shaders/cipher/records.glsl"
#include "shaders/cipher/tasks.glsl"
#include "engine/kernels/chacha.inc"
#include "engine/kernels/poly1305.inc"

layout(constant_id = 1) const bool kHashed = false;

shared uint groupSums[12];

Residue multiplier;
FourFactors factors;
Residue jump;  // only for ragged blocks, so it is made when the first comes
bool hasJump = false;
Residue hash;
uint latestHashed = 0u;

// A block that pieces share gets its top bit from the first of them.
void addToHash(uvec4 block, uint index, bool jumps, bool startsBlock) {
  hash = residueSum(residueProduct(hash, jumps ? jump : multiplier), residueOf(block, startsBlock ? 1u : 0u));
  latestHashed = index;
}

void addToMessage(uint message, Residue partial) {
  PXC_UNROLL
  for (uint i = 0u; i < 10u; ++i) atomicAdd(groupSums[i], halfLimb(partial, i));
  barrier();
  if (gl_LocalInvocationID.x != 0u) return;
  partial = joinedHalves(uvec4(groupSums[0], groupSums[1], groupSums[2], groupSums[3]),
                       uvec4(groupSums[4], groupSums[5], groupSums[6], groupSums[7]), uvec4(groupSums[8], groupSums[9], 0u, 0u));
  PXC_UNROLL
  for (uint i = 0u; i < 10u; ++i) atomicAdd(workBlocks[kBlocksPerSum * message + i / 4u][i % 4u], halfLimb(partial, i));
}

void runWhole(Task task, uint first, uvec4 keystream[4]) {
  uvec4 text[4];
  PXC_UNROLL
  for (uint i = 0u; i < 4u; ++i) text[i] = inputBlocks[task.inputLow / 16u + first + i];
  PXC_UNROLL
  for (uint i = 0u; i < 4u; ++i) {
    uvec4 result = text[i] ^ keystream[i];
    outputBlocks[task.outputLow / 16u + first + i] = result;
    if ((task.flags & kHashOutput) != 0u) text[i] = result;
  }
  if (kHashed) hash = plusFourBlocks(hash, factors, text[0], text[1], text[2], text[3]);
  latestHashed = first + 3u;
}

void runRagged(Task task, uint first, uint blocks, ChaChaState keystream) {
  if (kHashed && !hasJump) jump = powerOf(multiplier, 4u * gl_WorkGroupSize.x - 3u);
  hasJump = true;
  PXC_ROLLED
  for (uint i = 0u; i < 4u; ++i) {
    uint index = first + i;
    if (index < blocks) {
      int start = int(16u * index - task.skip);
      Ragged ragged = Ragged(max(-start, 0), min(int(task.size) - start, 16));
      uvec4 block = loadRagged(task.inputLow + uint(start), ragged);
      uvec4 result = (block ^ keystream.a) & blockMask(ragged);
      if ((task.flags & kHashOnly) == 0u) storeRagged(task.outputLow + uint(start), ragged, result);
      if (kHashed) addToHash((task.flags & kHashOutput) != 0u ? result : block, index, i == 0u, task.skip == 0u);
    }
    keystream = ChaChaState(keystream.b, keystream.c, keystream.d, keystream.a);
  }
}

void main() {
  const uint stride = gl_WorkGroupSize.x;
  Task task = tasks[firstTask + gl_WorkGroupID.x];
  ChaChaState start = chaChaStart(messages[task.message].key, messages[task.message].counter);
  uint blocks = (task.skip + task.size + 15u) / 16u;
  bool aligned = (task.inputLow | task.outputLow | task.skip) % 16u == 0u && (task.flags & kHashOnly) == 0u;
  uint wholeBlocks = aligned ? task.size / 16u : 0u;
  // The first of ChaCha20's blocks may start before the task.
  uint lead = task.firstBlock % 4u;
  if (kHashed) {
    multiplier = multiplierOf(polyKeyOf(task.message));
    factors = fourFactorsOf(multiplier, multiplier);
    PXC_ROLLED
    for (uint power = 1u; power < stride; power *= 2u) factors.ofHash = residueProduct(factors.ofHash, factors.ofHash);
    hash = residueOf(uvec4(0u), 0u);
    if (gl_LocalInvocationID.x < 12u) groupSums[gl_LocalInvocationID.x] = 0u;
    barrier();
  }

  PXC_ROLLED
  for (uint number = gl_LocalInvocationID.x; 4u * number < lead + blocks; number += stride) {
    ChaChaState keystream = chaChaBlock(start, task.firstBlock / 4u + number);
    uint first = 4u * number - lead;
    if (4u * number >= lead && first + 4u <= wholeBlocks) {
      runWhole(task, first, uvec4[4](keystream.a, keystream.b, keystream.c, keystream.d));
    } else {
      runRagged(task, first, blocks, keystream);
    }
  }
  if (kHashed) addToMessage(task.message, carried(timesPower(hash, multiplier, task.blocksAfter + blocks - 1u - latestHashed)));
  reportIfCutShort();
}
