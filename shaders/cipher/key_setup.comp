#version 450
// Imports or derives one key: invocation 0 expands it, then each makes one power of its hash key.
// Timing: see engine/kernels/key_setup.inc.
#extension GL_GOOGLE_include_directive : require
#include "shaders/dialect.glsl"
#include "shaders/report.glsl"

layout(local_size_x = kPowerCount) in;
layout(binding = 1) readonly buffer TablesBuffer { Tables tables; };
layout(binding = 2) buffer Keys { KeyRecord keys[]; };
layout(binding = 3) readonly buffer Request { KeyRequest request; };
shared KeyScratch scratch;

#include "engine/kernels/gf128.inc"
#include "engine/kernels/aes_arithmetic.inc"
#include "engine/kernels/sha256.inc"
// These two includes depend on the two above.
#include "engine/kernels/hkdf.inc"
#include "engine/kernels/key_setup.inc"

shared uvec4 hashKey;

void main() {
  if (gl_LocalInvocationID.x == 0u) hashKey = setUpKey();
  barrier();
  setUpPower(hashKey, gl_LocalInvocationID.x);
  reportIfCutShort();
}
