// GHASH for a workgroup, whose invocations all multiply by one factor: by a table if kHashesByTable, and otherwise by
// gf128.inc. Hashes and blocks are as they lie in memory. The includer includes gf128.inc first.
//
// Layout: for each value of four bits and each word of its product, a row has that word for the block's 32 places, and
// then for them again. Lane n starts at place n, so at each step the 32 lanes are in 32 different banks. No lane reaches
// a row's last column, so four of those hold the group's sum.
// Bound: 128 lookups a product.
// Timing: the banks depend only on the step and the lane.

layout(constant_id = 4) const bool kHashesByTable = false;

const uint kPlaces = 32u;
const uint kRowSize = 2u * kPlaces;

shared uint hashTable[kHashesByTable ? 16u * 4u * kRowSize : 4u];
#define PXC_GROUP_SUM(word) hashTable[kHashesByTable ? ((word) + 1u) * kRowSize - 1u : (word)]

uvec4 hashFactor;

// The whole group must call this. Follow it with a barrier.
void setHashFactor(uvec4 factor) {
  hashFactor = factor;
  if (!kHashesByTable) return;
  PXC_ROLLED
  for (uint i = gl_LocalInvocationID.x; i < 16u * kPlaces; i += gl_WorkGroupSize.x) {
    uint place = i % kPlaces;
    uvec4 block = mix(uvec4(0u), uvec4(i / kPlaces << (place % 8u * 4u)), equal(uvec4(place / 8u), uvec4(0u, 1u, 2u, 3u)));
    uvec4 product = swapWords(fieldProduct(swapWords(block), factor));
    PXC_UNROLL
    for (uint word = 0u; word < 4u; ++word) {
      uint at = (i / kPlaces * 4u + word) * kRowSize + place;
      hashTable[at] = product[word];
      if (place + 1u < kPlaces) hashTable[at + kPlaces] = product[word];
    }
  }
}

// This is written for small code, not for speed.
uvec4 timesHashFactorSlowly(uvec4 hash) { return swapWords(fieldProduct(swapWords(hash), hashFactor)); }

uvec4 timesHashFactor(uvec4 hash) {
  if (!kHashesByTable) return timesHashFactorSlowly(hash);
  uint lane = gl_LocalInvocationID.x % kPlaces;
  hash = (lane & 8u) != 0u ? hash.yzwx : hash;
  hash = (lane & 16u) != 0u ? hash.zwxy : hash;
  uint bits = lane % 8u * 4u;
  hash = hash >> bits | hash.yzwx << 1 << (31u - bits);

  uvec4 product = uvec4(0u);
  PXC_UNROLL
  for (uint step = 0u; step < kPlaces; ++step) {
    uint at = (bitfieldExtract(hash[step / 8u], int(step % 8u * 4u), 4) * 4u * kRowSize | lane) + step;
    product ^= uvec4(hashTable[at], hashTable[at + kRowSize], hashTable[at + 2u * kRowSize], hashTable[at + 3u * kRowSize]);
  }
  return product;
}
