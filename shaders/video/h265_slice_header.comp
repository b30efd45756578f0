#version 450
// Parses an H.265 slice header that was encrypted, in one invocation, so that the host gets only its fields.
#extension GL_GOOGLE_include_directive : require
#include "shaders/dialect.glsl"
#include "shaders/report.glsl"
#include "codec/kernels/cabac_records.inc"
#include "codec/h265/kernels/slice_records.inc"

layout(local_size_x = 1) in;

layout(push_constant) uniform Push {
  uint sliceStart;
  uint sliceSize;
};
layout(binding = 1) readonly buffer Params { SliceParams sliceParams[]; };
layout(binding = 2) readonly buffer Bitstream { uint bitstream[]; };
layout(binding = 3) buffer Header { SliceHeader header; };

uint nalByte(uint at) { return bitstream[(sliceStart + at) / 4u] >> (8u * ((sliceStart + at) % 4u)) & 0xffu; }

#include "codec/kernels/nal_reader.inc"
#include "codec/h265/kernels/slice_header.inc"

void main() {
  readSliceHeader(sliceSize);
  reportIfCutShort();
}
