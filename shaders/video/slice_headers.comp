#version 450
// Parses H.264 slice headers that were encrypted, one an invocation, so that the host gets only their fields.
#extension GL_GOOGLE_include_directive : require
#include "shaders/dialect.glsl"
#include "shaders/report.glsl"
#include "codec/kernels/cabac_records.inc"
#include "codec/h264/kernels/slice_records.inc"

layout(local_size_x = 32) in;

layout(push_constant) uniform Push { uint sliceCount; };
layout(binding = 1) readonly buffer Params { SliceParams sliceParams[]; };
layout(binding = 2) readonly buffer Slices { uvec2 slices[]; };  // the start and the size
layout(binding = 3) readonly buffer Bitstream { uint bitstream[]; };
layout(binding = 4) writeonly buffer Headers { SliceHeader headers[]; };

#define header headers[gl_GlobalInvocationID.x]

uint nalStart;

uint nalByte(uint at) { return bitstream[(nalStart + at) / 4u] >> (8u * ((nalStart + at) % 4u)) & 0xffu; }

#include "codec/kernels/nal_reader.inc"
#include "codec/h264/kernels/slice_header.inc"

void main() {
  if (gl_GlobalInvocationID.x >= sliceCount) return;
  nalStart = slices[gl_GlobalInvocationID.x].x;
  readSliceHeader(slices[gl_GlobalInvocationID.x].y);
  reportIfCutShort();
}
