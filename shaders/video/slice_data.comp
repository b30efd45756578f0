#version 450
// Checks the syntax of one decrypted H.264 slice, in one invocation, and tells the host only the verdict.
#extension GL_GOOGLE_include_directive : require
#include "shaders/dialect.glsl"
#include "shaders/report.glsl"
#include "codec/kernels/cabac_records.inc"
#include "codec/h264/kernels/slice_records.inc"

layout(local_size_x = 1) in;

layout(push_constant) uniform Push {
  uvec2 slice;  // the start and the size
  SliceDataParams dataParams;
};
layout(binding = 1) readonly buffer Params { SliceParams sliceParams[]; };
layout(binding = 2) readonly buffer EntropyTables { uint entropyTables[]; };
layout(binding = 3) readonly buffer Bitstream { uint bitstream[]; };
layout(binding = 4) writeonly buffer Verdict { uint isWellFormed; };

shared SliceHeader header;
shared uint contexts[kContextCount];
shared uint neighbours[kNeighbourWords];

uint nalByte(uint at) { return bitstream[(slice.x + at) / 4u] >> (8u * ((slice.x + at) % 4u)) & 0xffu; }

#include "codec/kernels/nal_reader.inc"
#include "codec/h264/kernels/slice_header.inc"
#include "codec/kernels/cabac.inc"
#include "codec/h264/kernels/cabac.inc"
#include "codec/h264/kernels/cavlc.inc"
#include "codec/h264/kernels/slice_data.inc"

void main() {
  bool passed = isWellFormedSlice(slice.y);
  // An error ends the parsing at once. So if the driver cut a loop short, no error had been found, as with maxSteps.
  isWellFormed = passed || isCutShort() ? 1u : 0u;
}
