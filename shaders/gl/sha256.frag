// One hash of an HMAC: a padded, public message, with the key XORed into its first block and the input into its
// second. Two pixels give the digest. Timing: no branch or address depends on a secret.
#include "shaders/gl/tile.glsl"

struct HashTables {
  uint sha256Rounds[64];
  uint sha256Start[8];
};
uniform HashTables tables;
uniform uvec4 message[24];
uniform int blockCount;

#include "engine/kernels/sha256.inc"

void main() {
  HashDigest state = startHash();
  for (int number = 0; number < blockCount; ++number) {
    HashBlock block;
    for (int i = 0; i < 4; ++i) {
      uvec4 words = message[4 * number + i];
      if (number < 2) words ^= number == 0 ? keyAt(i) : inputAt(uint(i));
      for (int j = 0; j < 4; ++j) block.words[4 * i + j] = words[j];
    }
    state = hashBlock(state, block);
  }
  uint digest[8] = finishHash(state).words;
  result = pixelIndex() == 0u ? uvec4(digest[0], digest[1], digest[2], digest[3])
                              : uvec4(digest[4], digest[5], digest[6], digest[7]);
}
