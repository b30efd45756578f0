#version 450
// Lists the NAL units of a decrypted sample, in one invocation, so that the host gets only their places and headers.
#extension GL_GOOGLE_include_directive : require
#include "shaders/dialect.glsl"
#include "shaders/report.glsl"

layout(local_size_x = 1) in;

struct ListedNalUnit {
  uint start;
  uint size;
  uint header;
};

layout(push_constant) uniform Push {
  uint sampleSize;
  uint lengthSize;
  uint headerSize;
  uint maxCount;
};
layout(binding = 1) readonly buffer Sample { uint words[]; };
layout(binding = 2) writeonly buffer List {
  uint isWellFormed;
  uint listedCount;
  ListedNalUnit listed[];
};

uint byteAt(uint at) { return words[at / 4u] >> (8u * (at % 4u)) & 0xffu; }

// There is no loop here, since llvmpipe counts every iteration.
uint lengthAt(uint at) {
  uint size = byteAt(at);
  if (lengthSize > 1u) size = size << 8 | byteAt(at + 1u);
  if (lengthSize > 2u) size = size << 8 | byteAt(at + 2u);
  return lengthSize > 3u ? size << 8 | byteAt(at + 3u) : size;
}

void main() {
  uint at = 0u;
  uint count = 0u;
  PXC_ROLLED
  for (uint i = 0u; i < maxCount && sampleSize - at >= lengthSize; ++i) {
    uint size = lengthAt(at);
    uint start = at + lengthSize;
    if (size > sampleSize - start) break;
    if (size > 0u) {
      uint header = byteAt(start);
      if (min(size, headerSize) > 1u) header |= byteAt(start + 1u) << 8;
      listed[count++] = ListedNalUnit(start, size, header);
    }
    at = start + size;
  }
  // Some muxers pad a sample.
  isWellFormed = sampleSize - at < lengthSize ? 1u : 0u;
  listedCount = count;
  reportIfCutShort();
}
