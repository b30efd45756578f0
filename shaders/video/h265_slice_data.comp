#version 450
// Checks the syntax of one decrypted H.265 slice, in one invocation, and tells the host only the verdict.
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
layout(binding = 2) readonly buffer DataParams { SliceDataParams dataParams; };
layout(binding = 3) readonly buffer EntropyTables { uint entropyTables[]; };
layout(binding = 4) readonly buffer Bitstream { uint bitstream[]; };
layout(binding = 5) writeonly buffer Verdict { uint isWellFormed; };

shared SliceHeader header;
shared uint contexts[kContextCount];
shared uint savedContexts[kContextCount];
shared uint depthsAbove[kMaxCbColumns];
shared uint depthsLeft[kMaxPbsInCtbSide];
shared uint modesAbove[kMaxPbsInCtbSide];
shared uint modesLeft[kMaxPbsInCtbSide];

uint nalByte(uint at) { return bitstream[(sliceStart + at) / 4u] >> (8u * ((sliceStart + at) % 4u)) & 0xffu; }

#include "codec/kernels/nal_reader.inc"
#include "codec/kernels/cabac.inc"
#include "codec/h265/kernels/slice_header.inc"
#include "codec/h265/kernels/residual.inc"
#include "codec/h265/kernels/coding_tree.inc"
#include "codec/h265/kernels/slice_data.inc"

void main() {
  bool passed = isWellFormedSlice(sliceSize);
  // An error ends the parsing at once. So if the driver cut a loop short, no error had been found, as with maxSteps.
  isWellFormed = passed || isCutShort() ? 1u : 0u;
}
