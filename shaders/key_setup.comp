#version 450
// Imports or derives one key: invocation 0 expands it, then each makes one power of its hash key.
// Timing: see core/kernel/key_setup.inc.
#extension GL_GOOGLE_include_directive : require
#include "dialect.glsl"
#include "report.glsl"

layout(local_size_x = kPowerCount) in;
layout(binding = 1) readonly buffer TablesBuffer { Tables tables; };
layout(binding = 2) buffer Keys { KeyRecord keys[]; };
layout(binding = 3) readonly buffer Request { KeyRequest request; };
shared KeyScratch scratch;

#include "core/kernel/gf128.inc"
#include "core/kernel/aes_arithmetic.inc"
#include "core/kernel/sha256.inc"
// These two need the two above.
#include "core/kernel/hkdf.inc"
#include "core/kernel/key_setup.inc"

shared uvec4 hashKey;

void main() {
  if (gl_LocalInvocationID.x == 0u) hashKey = setUpKey();
  barrier();
  setUpPower(hashKey, gl_LocalInvocationID.x);
  reportIfCutShort();
}
