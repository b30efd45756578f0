#version 450
// Opens a small update, checks it and draws it, in one workgroup. The barriers between separate stages would take
// longer than the work.
//
// Layout: the ciphertext and the plaintext lie in shared memory. One invocation decrypts each block, while another
// multiplies it by its own power of the hash key.
// Bound: the latency of one block's AES, and then of tiles.glsl twice.
// Timing: see one_block.glsl and gf128.inc. Branches depend only on sizes, until the tag has been compared whole.
#extension GL_GOOGLE_include_directive : require
#include "shaders/dialect.glsl"
#include "shaders/report.glsl"
#include "shaders/desktop/tile.glsl"

// These, the staged bytes and the push constants match vk/desktop/small_update.cpp.
const uint kMaxBlocks = 256u;
const uint kMaxTiles = 8u;

layout(local_size_x_id = 0) in;
layout(binding = 1) readonly buffer Keys { KeyRecord keys[]; };
layout(binding = 2) readonly buffer Staged {
  Tile stagedTiles[kMaxTiles];
  uvec4 stagedBlocks[kMaxBlocks];  // all that GHASH takes: the associated data, the ciphertext and their lengths
};
layout(binding = 3) buffer Order { uint latestWasApplied; };
layout(binding = 4, rgba8) uniform writeonly image2D desktop;
layout(push_constant) uniform Push {
  uvec4 tag;
  uvec3 iv;
  uint key;
  uint nonceMask;
  uint aadBlocks;
  uint blockCount;
  uint tileCount;
  uint dictionaryEnd;
  uint followsLatest;
};

const uint rounds = 10u;

shared Tile tiles[kMaxTiles];
shared uvec4 blocks[kMaxBlocks];
shared uint payload[4u * kMaxBlocks];
shared uint tagDifference[4];
shared uint groupFaults;

#include "engine/kernels/gf128.inc"
#include "engine/kernels/hash_key_power.inc"
#include "shaders/cipher/bitsliced/one_block.glsl"
#include "shaders/desktop/tiles.glsl"

void addToDifference(uvec4 block) {
  PXC_UNROLL
  for (uint i = 0u; i < 4u; ++i) atomicXor(tagDifference[i], block[i]);
}

// The block of lengths has nothing to decrypt, so its invocation encrypts J0.
void decrypt(uint index) {
  bool isForTag = index + 1u == blockCount;
  uint number = index - aadBlocks;
  uvec3 nonce = iv ^ uvec3(keys[nonceMask].secret[0], keys[nonceMask].secret[1], keys[nonceMask].secret[2]);
  uvec4 keystream = cipherOne(uvec4(nonce, swapBytes(isForTag ? 1u : number + 2u)), key, 0u, false);
  if (isForTag) {
    addToDifference(keystream ^ tag);
  } else {
    PXC_UNROLL
    for (uint i = 0u; i < 4u; ++i) payload[4u * number + i] = blocks[index][i] ^ keystream[i];
  }
}

void hash(uint index) { addToDifference(swapWords(timesHashKeyPower(swapWords(blocks[index]), key, blockCount - index))); }

void main() {
  uint own = gl_LocalInvocationID.x;
  if (own < tileCount) tiles[own] = stagedTiles[own];
  for (uint i = own; i < blockCount; i += gl_WorkGroupSize.x) blocks[i] = stagedBlocks[i];
  if (own < 4u) tagDifference[own] = 0u;
  if (own == 0u) groupFaults = followsLatest != 0u && latestWasApplied == 0u ? kSkipped : 0u;
  barrier();

  PXC_ROLLED
  for (uint job = own; job < 2u * kMaxBlocks; job += gl_WorkGroupSize.x) {
    uint index = job % kMaxBlocks;
    if (index >= blockCount) continue;
    if (job >= kMaxBlocks) {
      hash(index);
    } else if (index >= aadBlocks) {
      decrypt(index);
    }
  }
  barrier();
  bool isForged = (tagDifference[0] | tagDifference[1] | tagDifference[2] | tagDifference[3]) != 0u;

  bool proceeds = !isForged;
  PXC_ROLLED
  for (uint pass = 0u; pass < 2u; ++pass) {
    PXC_ROLLED
    for (uint i = own; proceeds && i < tileCount * kSharesPerTile; i += gl_WorkGroupSize.x)
      takeShare(tiles[i / kSharesPerTile], i % kSharesPerTile, pass == 1u);
    if (malformed && pass == 0u) atomicOr(groupFaults, kMalformed);
    barrier();
    proceeds = proceeds && groupFaults == 0u;
  }

  // Shared memory outlasts the workgroup, and the next to use it may be another program's.
  for (uint i = own; i < 4u * blockCount; i += gl_WorkGroupSize.x) payload[i] = 0u;
  if (own != 0u) return;
  tagDifference = uint[4](0u, 0u, 0u, 0u);
  latestWasApplied = proceeds ? 1u : 0u;
  faults = groupFaults | (isForged ? kForged : 0u);
}
