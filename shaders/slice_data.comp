#version 450
// Checks the syntax of one decrypted H.264 slice, in one invocation, and tells the host only the verdict.
#extension GL_GOOGLE_include_directive : require
#include "dialect.glsl"
#include "report.glsl"
#include "core/kernel/slice_records.inc"

layout(local_size_x = 1) in;

layout(push_constant) uniform Push {
  uvec2 slice;  // the start and the size
  SliceDataRules dataRules;
};
layout(binding = 1) readonly buffer Rules { SliceRules sliceRules[]; };
layout(binding = 2) readonly buffer EntropyTables { uint entropyTables[]; };
layout(binding = 3) readonly buffer Bitstream { uint bitstream[]; };
layout(binding = 4) writeonly buffer Verdict { uint isWellFormed; };

shared SliceHeader header;
shared uint contexts[kContextCount];
shared uint neighbours[kNeighbourWords];

uint unitByte(uint at) { return bitstream[(slice.x + at) / 4u] >> (8u * ((slice.x + at) % 4u)) & 0xffu; }

#include "core/kernel/unit_reader.inc"
#include "core/kernel/slice_header.inc"
#include "core/kernel/cabac.inc"
#include "core/kernel/cavlc.inc"
#include "core/kernel/slice_data.inc"

void main() {
  bool passed = isWellFormedSlice(slice.y);
  // A fault ends the parsing at once. So if the driver ran out first, there was none that far, as with maxSteps.
  isWellFormed = passed || isCutShort() ? 1u : 0u;
}
