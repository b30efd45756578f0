#version 450
// Builds the decoding tables from the JPEG's own. One invocation for each entry of the four fast tables.
#extension GL_GOOGLE_include_directive : require
#define TABLES_ACCESS
#include "jpeg.glsl"

layout(local_size_x = 128) in;

void requireInPayload(uint start, uint bytes) {
  if (start > payloadSize || bytes > payloadSize - start) atomicOr(faults, kMalformed);
}

void buildHuffmanEntry(uint table, uint bits) {
  uint counts = payload[kHuffmanIndex + table];
  uint nextSymbol = counts + 16u;
  uint nextCode = 0u;
  uint found = 0u;
  uint foundLength = 0u;
  PXC_UNROLL
  for (uint length = 1u; length <= 16u; ++length) {
    uint count = payloadByte(counts + length - 1u);
    uint code = (bits << (16u - kFastBits)) >> (16u - length);
    if (length <= kFastBits && code - nextCode < count) {
      found = nextSymbol + code - nextCode;
      foundLength = length;
    }
    if (bits == length) {
      huffman[table].limit[length] = (nextCode + count) << (16u - length);
      huffman[table].symbols[length] = nextSymbol - nextCode;
    }
    nextSymbol += count;
    nextCode = (nextCode + count) << 1;
  }
  huffman[table].fast[bits] = foundLength == 0u ? 0u : foundLength << 8 | payloadByte(found);
  if (bits != 0u) return;
  requireInPayload(counts, nextSymbol - counts);
  if (nextCode > 1u << 17) atomicOr(faults, kMalformed);
}

// The zigzag runs along the anti-diagonals, turning at each, and is the same from either end.
uint zigzagOrder(uint place) {
  bool mirrored = place % 8u + place / 8u > 7u;
  if (mirrored) place = 63u - place;
  uint diagonal = place % 8u + place / 8u;
  uint order = diagonal * (diagonal + 1u) / 2u + (diagonal % 2u == 0u ? place % 8u : place / 8u);
  return mirrored ? 63u - order : order;
}

void buildQuantisationEntry(uint table, uint place) {
  uint steps = payload[kQuantisationIndex + table];
  uint order = zigzagOrder(place);
  requireInPayload(steps, 64u);
  quantisation[64u * table + order] = place << 8 | payloadByte(steps + order);
}

void main() {
  if (!isAuthentic()) return;
  uint entry = gl_GlobalInvocationID.x;
  buildHuffmanEntry(entry >> kFastBits, entry % (1u << kFastBits));
  if (entry < 128u) buildQuantisationEntry(entry / 64u, entry % 64u);
}
