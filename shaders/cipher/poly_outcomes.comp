#version 450
// Turns each message's Poly1305 sum into its tag, its verdict or its stream state. One invocation a message.
// Timing: see poly1305.inc. Tags are compared whole.
#extension GL_GOOGLE_include_directive : require
#include "shaders/dialect.glsl"
#include "shaders/cipher/records.glsl"
#include "engine/kernels/chacha.inc"
#include "engine/kernels/poly1305.inc"

layout(push_constant) uniform Push { uint messageCount; };

void main() {
  uint message = gl_GlobalInvocationID.x;
  if (message >= messageCount) return;
  outcomes[message] = polyOutcome(message);
  reportIfCutShort();
}
