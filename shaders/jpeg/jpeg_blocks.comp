#version 450
// Huffman decoding and the inverse DCT. One invocation for each restart interval.
// Bound: the latency of one interval, since each symbol's place depends on the one before.
// Whatever the bits, a block ends within 64 symbols and is written only to its own place.
#extension GL_GOOGLE_include_directive : require
#include "shaders/jpeg/jpeg.glsl"
#include "shaders/jpeg/jpeg_bits.glsl"
#include "shaders/jpeg/jpeg_idct.glsl"
#include "shaders/jpeg/jpeg_tables.glsl"

layout(local_size_x = 64) in;
layout(binding = 2) writeonly buffer Planes { uvec2 planeRows[]; };

bool malformed = false;
int coefficients[64];

// A value, and how many zeros come before it.
struct Run {
  uint zeros;
  uint valueSize;
  int value;
};

Run readRun(inout BitReader reader, Huffman huffman) {
  uint bits = peekBits(reader);
  uint length = codeLength(huffman, bits);
  malformed = malformed || length > 16u;
  length = min(length, 16u);
  uint symbol = symbolOf(huffman, bits, length);
  uint valueSize = symbol & 15u;
  dropBits(reader, length + valueSize);

  // A value whose first bit is clear is negative.
  bits <<= length;
  int value = int((bits >> 1) >> (31u - valueSize));
  return Run(symbol >> 4, valueSize, int(bits) < 0 ? value : value - (1 << valueSize) + 1);
}

void decodeCoefficients(inout BitReader reader, uint chroma, inout int dc) {
  PXC_UNROLL
  for (uint i = 1u; i < 64u; ++i) coefficients[i] = 0;
  Run first = readRun(reader, openHuffman(2u * chroma));
  malformed = malformed || first.zeros != 0u;
  dc += first.value;
  coefficients[0] = dc * int(quantisers[64u * chroma] & 0xffu);

  Huffman huffman = openHuffman(2u * chroma + 1u);
  uint order = 1u;
  PXC_ROLLED
  for (; order < 64u; ++order) {
    Run run = readRun(reader, huffman);
    if (run.valueSize == 0u && run.zeros != 15u) break;
    order += run.zeros;
    uint quantiser = quantisers[64u * chroma + min(order, 63u)];
    coefficients[quantiser >> 8] = run.value * int(quantiser & 0xffu);
  }
  malformed = malformed || order > 64u;
}

uint packSamples(int a, int b, int c, int d) {
  uvec4 samples = uvec4(clamp(ivec4(a, b, c, d) + 128, 0, 255));
  return samples.x | samples.y << 8 | samples.z << 16 | samples.w << 24;
}

void storeBlock(uint component, uvec2 place) {
  int s[64] = coefficients;
  inverseDct(s);
  uint stride = planeStride(component) / 8u;
  uint first = planeStart(component) / 8u + 8u * place.y * stride + place.x;
  PXC_UNROLL
  for (uint i = 0u; i < 64u; i += 8u) {
    planeRows[first + i / 8u * stride] = uvec2(packSamples(s[i], s[i + 1u], s[i + 2u], s[i + 3u]),
                                               packSamples(s[i + 4u], s[i + 5u], s[i + 6u], s[i + 7u]));
  }
}

void decodeInterval(uint interval, BitReader reader) {
  uint lumaBlocks = lumaSampling * lumaSampling;
  uint lastMcu = min((interval + 1u) * mcusPerInterval, mcus.x * mcus.y);
  ivec3 dc = ivec3(0);  // rotated, so that the current component's is first
  for (uint mcu = interval * mcusPerInterval; mcu < lastMcu; ++mcu) {
    uvec2 place = uvec2(mcu % mcus.x, mcu / mcus.x);
    PXC_ROLLED
    for (uint block = 0u; block < lumaBlocks + 2u; ++block) {
      uint component = block < lumaBlocks ? 0u : block - lumaBlocks + 1u;
      decodeCoefficients(reader, min(component, 1u), dc.x);
      storeBlock(component, component == 0u ? place * lumaSampling + uvec2(block % 2u, block / 2u) : place);
      if (block + 1u >= lumaBlocks) dc = dc.yzx;
    }
  }
  malformed = malformed || ranPastEnd(reader);
}

void main() {
  uint interval = gl_GlobalInvocationID.x;
  if (!isAuthentic(message)) {
    atomicOr(faults, kForged);
    return;
  }
  if (!loadTables()) atomicOr(faults, kMalformed);
  barrier();
  if (interval >= intervalCount) return;
  // A two-byte marker ends each interval.
  uint start = payloadWord(kIntervalIndex + interval);
  uint next = payloadWord(kIntervalIndex + interval + 1u);
  malformed = next > payloadSize || start >= next || next - start <= 2u;
  if (!malformed) decodeInterval(interval, openBits(start, next - 2u));
  if (malformed) atomicOr(faults, kMalformed);
  reportIfCutShort();
}
