// What the two JPEG stages share. The payload's layout is in docs/format.md.
// Timing: these stages branch on the picture's content, as any JPEG decoder does. They never see a key.
#include "shaders/dialect.glsl"
#include "shaders/report.glsl"

layout(push_constant) uniform Push {
  uvec2 size;
  uvec2 mcus;
  uvec2 origin;  // in the image
  uint lumaSampling;
  uint mcusPerInterval;
  uint intervalCount;
  uint payloadStart;  // in words
  uint payloadSize;
  uint orientation;
  uint message;
};

// Word offsets of the entries in the payload's index.
const uint kQuantisationIndex = 0u;
const uint kHuffmanIndex = 2u;
const uint kIntervalIndex = 6u;

layout(binding = 1) readonly buffer Payload { uint payload[]; };

uint payloadWord(uint at) { return payload[payloadStart + at]; }

uint payloadByte(uint at) { return at < payloadSize ? (payloadWord(at / 4u) >> (8u * (at % 4u))) & 0xffu : 0u; }

// The planes lie one after another, a byte a sample, padded to whole MCUs.
uint planeStride(uint component) { return 8u * mcus.x * (component == 0u ? lumaSampling : 1u); }

uint planeStart(uint component) {
  return component == 0u ? 0u : 64u * mcus.x * mcus.y * (lumaSampling * lumaSampling + component - 1u);
}
