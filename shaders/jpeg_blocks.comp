#version 450
// Huffman decoding and the inverse DCT. One invocation for each restart interval.
// Bound: the latency of one interval, since each symbol's place depends on the one before.
// Whatever the bits, a block ends within 64 symbols and is written only to its own place.
#extension GL_GOOGLE_include_directive : require
#define TABLES_ACCESS readonly
#include "jpeg.glsl"
#include "jpeg_bits.glsl"
#include "jpeg_idct.glsl"

layout(local_size_x = 32) in;
layout(binding = 3) writeonly buffer Planes { uvec2 planeRows[]; };

bool malformed = false;
int coefficients[64];

// length << 8 | symbol
uint decodeSymbol(uint table, uint bits) {
  uint entry = huffman[table].fast[bits >> (32u - kFastBits)];
  if (entry != 0u) return entry;
  uint length = kFastBits + 1u;
  PXC_UNROLL
  for (uint i = kFastBits + 1u; i <= 16u; ++i) length += uint(bits >> 16 >= huffman[table].limit[i]);
  if (length > 16u) {
    malformed = true;
    return 1u << 8;
  }
  return length << 8 | payloadByte(huffman[table].symbols[length] + (bits >> (32u - length)));
}

// A value whose first bit is clear is negative.
int signedValue(uint bits, uint size) {
  int value = int((bits >> 1) >> (31u - size));
  return int(bits) < 0 ? value : value - (1 << size) + 1;
}

void decodeCoefficients(inout BitReader reader, uint chroma, inout int dc) {
  PXC_UNROLL
  for (uint i = 0u; i < 64u; ++i) coefficients[i] = 0;

  PXC_ROLLED
  for (uint order = 0u; order < 64u; ++order) {
    bool isDc = order == 0u;
    uint bits = peekBits(reader);
    uint entry = decodeSymbol(2u * chroma + (isDc ? 0u : 1u), bits);
    uint length = entry >> 8;
    uint zeros = (entry >> 4) & 15u;
    uint valueSize = entry & 15u;
    int value = signedValue(bits << length, valueSize);
    dropBits(reader, length + valueSize);

    if (isDc) {
      malformed = malformed || zeros != 0u;
      value = dc += value;
    } else if (valueSize == 0u && zeros != 15u) {
      break;
    } else {
      order += zeros;
      malformed = malformed || order > 63u;
    }
    uint quantiser = quantisation[64u * chroma + min(order, 63u)];
    coefficients[(quantiser >> 8) % 64u] = value * int(quantiser & 0xffu);
  }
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
  if (interval >= intervalCount || !isAuthentic()) return;
  // A two-byte marker ends each interval.
  uint start = payload[kIntervalIndex + interval];
  uint next = payload[kIntervalIndex + interval + 1u];
  malformed = next > payloadSize || start >= next || next - start <= 2u;
  if (!malformed) decodeInterval(interval, openBits(start, next - 2u));
  if (malformed) atomicOr(faults, kMalformed);
  reportIfCutShort();
}
