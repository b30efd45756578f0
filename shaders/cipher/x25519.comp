#version 450
// X25519 in one invocation. The host learns only whether the result is zeros.
#extension GL_GOOGLE_include_directive : require
#include "shaders/dialect.glsl"
#include "shaders/report.glsl"

layout(local_size_x = 1) in;
layout(binding = 1) buffer Keys { KeyRecord keys[]; };
layout(push_constant) uniform Push { CurveRequest request; };

#include "engine/kernels/x25519.inc"

void main() {
  faults |= agree() ? 0u : kMalformed;
  reportIfCutShort();
}
