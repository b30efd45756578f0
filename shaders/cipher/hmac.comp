#version 450
// HMAC-SHA-256 of a piece of a public message, in one invocation.
#extension GL_GOOGLE_include_directive : require
#include "shaders/dialect.glsl"
#include "shaders/report.glsl"

layout(local_size_x = 1) in;
layout(binding = 1) readonly buffer TableBuffer { Tables tables; };
layout(binding = 2) buffer Keys { KeyRecord keys[]; };
layout(binding = 3) readonly buffer Request { MacRequest request; };

#include "engine/kernels/sha256.inc"
#include "engine/kernels/hmac.inc"

void main() {
  hashPiece();
  reportIfCutShort();
}
