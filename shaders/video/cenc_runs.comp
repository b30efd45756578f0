#version 450
// Decrypts runs of ISO Common Encryption into the same places of another buffer: in CBC if kInverse, else in CTR.
//
// Layout: the encrypted blocks of all runs are numbered in a row, and each invocation searches for its block's run.
// Bound: a picture has too few blocks to fill a GPU, so the submission's latency.
// Timing: see the variant's block_aes.glsl. Branches here depend only on sizes and addresses.
#extension GL_GOOGLE_include_directive : require
#include "shaders/dialect.glsl"
#include "shaders/report.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const bool kInverse = false;

// These must match RunRecord and RunsPush in vk/video/sample_loader.cpp.
struct Run {
  uvec4 iv;
  uint key;
  uint start;
  uint size;
  uint position;
  uint crypt_byte_block;
  uint skip_byte_block;
  uint firstBlock;
};

layout(push_constant) uniform Push {
  uint runCount;
  uint blockCount;
  uint rounds;
};
layout(binding = 1) readonly buffer TablesBuffer { Tables tables; };
layout(binding = 2) readonly buffer Keys { KeyRecord keys[]; };
layout(binding = 3) readonly buffer Runs { Run runs[]; };
layout(binding = 4) readonly buffer InputWords { uint inputWords[]; };
layout(binding = 5) buffer OutputWords { uint outputWords[]; };

#include "shaders/cipher/ragged_block.glsl"
#include "block_aes.glsl"

const Ragged kWhole = Ragged(0, 16);

Run runOf(uint block) {
  uint low = 0u;
  PXC_ROLLED
  for (uint high = runCount; high - low > 1u;) {
    uint middle = (low + high) / 2u;
    if (runs[middle].firstBlock <= block) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return runs[low];
}

uint patternAddress(Run run, uint index) {
  return run.start + 16u * (index + index / run.crypt_byte_block * run.skip_byte_block);
}

// The counter is the IV's last eight bytes, and wraps without a carry. Skipped blocks do not advance it.
void decryptCtr(Run run, uint index) {
  uint carry;
  uint low = uaddCarry(swapBytes(run.iv.w), run.position / 16u + index, carry);
  uvec4 counter = uvec4(run.iv.xy, swapBytes(swapBytes(run.iv.z) + carry), swapBytes(low));
  int start = int(16u * index - run.position % 16u);
  Ragged ragged = Ragged(max(-start, 0), min(int(run.size) - start, 16));
  uint address = patternAddress(run, index) - run.position % 16u;
  storeRagged(address, ragged, loadRagged(address, ragged) ^ transform(counter, run.key));
}

// The CBC chain links only the encrypted blocks, and passes over the skipped ones.
void decryptCbc(Run run, uint index) {
  uint address = patternAddress(run, index);
  uvec4 before = index == 0u ? run.iv : loadRagged(patternAddress(run, index - 1u), kWhole);
  storeRagged(address, kWhole, transform(loadRagged(address, kWhole), run.key) ^ before);
}

void main() {
  prepareTables();
  barrier();
  PXC_ROLLED
  for (uint block = gl_GlobalInvocationID.x; block < blockCount; block += gl_NumWorkGroups.x * gl_WorkGroupSize.x) {
    Run run = runOf(block);
    if (kInverse) {
      decryptCbc(run, block - run.firstBlock);
    } else {
      decryptCtr(run, block - run.firstBlock);
    }
  }
  reportIfCutShort();
}
