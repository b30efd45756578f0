// Encrypts XTS's sector numbers, which takes the forward S-box in either direction.
//
// Layout: each lane has a copy of it in its own bank, four entries to a word. Bound and timing: see lane_table.glsl.

const uint kBlocksPerTweak = 8u;

shared uint laneSbox[64u * kCopies];

void prepareTweakTables() {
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
