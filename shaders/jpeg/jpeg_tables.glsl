// The JPEG's own Huffman and quantisation tables, laid out for decoding in the workgroup's shared memory.

// Huffman tables come as luma DC, luma AC, chroma DC, chroma AC.
shared uint codeLimits[4 * 16];    // by length - 1: the first 16-bit value that is a longer code
shared uint symbolPlaces[4 * 16];  // by length - 1: add the code to find its place among the symbols
shared uint symbols[4 * 256];
shared uint quantisers[2 * 64];  // luma then chroma, in zigzag order: place in the block << 8 | step

bool isInPayload(uint start, uint bytes) { return start <= payloadSize && bytes <= payloadSize - start; }

// The zigzag runs along the anti-diagonals, turning at each, and is the same from either end.
uint zigzagOrder(uint place) {
  bool mirrored = place % 8u + place / 8u > 7u;
  if (mirrored) place = 63u - place;
  uint diagonal = place % 8u + place / 8u;
  uint order = diagonal * (diagonal + 1u) / 2u + (diagonal % 2u == 0u ? place % 8u : place / 8u);
  return mirrored ? 63u - order : order;
}

// Sixteen invocations share each table. Returns false if it is malformed.
bool loadHuffmanTable(uint table, uint share) {
  uint counts = payloadWord(kHuffmanIndex + table);
  uint symbolCount = 0u;
  uint nextCode = 0u;
  uint limit = 0u;
  uint place = 0u;
  PXC_UNROLL
  for (uint i = 0u; i < 16u; ++i) {
    uint count = payloadByte(counts + i);
    if (i == share) {
      limit = (nextCode + count) << (15u - i);
      place = symbolCount - nextCode;
    }
    symbolCount += count;
    nextCode = (nextCode + count) << 1;
  }
  codeLimits[16u * table + share] = limit;
  symbolPlaces[16u * table + share] = place;
  PXC_UNROLL
  for (uint i = 0u; i < 256u; i += 16u) symbols[256u * table + share + i] = payloadByte(counts + 16u + share + i);
  return symbolCount <= 256u && nextCode <= 1u << 17 && isInPayload(counts, 16u + symbolCount);
}

bool loadQuantiser(uint table, uint place) {
  uint steps = payloadWord(kQuantisationIndex + table);
  uint order = zigzagOrder(place);
  quantisers[64u * table + order] = place << 8 | payloadByte(steps + order);
  return isInPayload(steps, 64u);
}

// All 64 invocations must call this. Follow it with a barrier.
bool loadTables() {
  uint self = gl_LocalInvocationID.x;
  return all(bvec3(loadHuffmanTable(self / 16u, self % 16u), loadQuantiser(0u, self), loadQuantiser(1u, self)));
}

// One table's limits in registers, so that finding a code's length waits for no memory.
struct Huffman {
  uint table;
  uvec4 limits[4];
};

Huffman openHuffman(uint table) {
  Huffman huffman;
  huffman.table = table;
  PXC_UNROLL
  for (uint i = 0u; i < 16u; ++i) huffman.limits[i / 4u][i % 4u] = codeLimits[16u * table + i];
  return huffman;
}

// Returns 1 to 16, or 17 if no code matches.
uint codeLength(Huffman huffman, uint bits) {
  uvec4 code = uvec4(bits >> 16);
  uvec4 shorter = uvec4(0u);
  PXC_UNROLL
  for (uint i = 0u; i < 4u; ++i) shorter += (code - huffman.limits[i]) >> 31;
  return 17u - ((shorter.x + shorter.y) + (shorter.z + shorter.w));
}

uint symbolOf(Huffman huffman, uint bits, uint length) {
  uint place = symbolPlaces[16u * huffman.table + length - 1u] + (bits >> (32u - length));
  return symbols[256u * huffman.table + place % 256u];
}
