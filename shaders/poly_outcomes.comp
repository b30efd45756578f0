#version 450
// Turns each message's Poly1305 sum into its tag, its verdict or its carry. One invocation a message.
// Timing: see poly1305.inc. Tags are compared whole.
#extension GL_GOOGLE_include_directive : require
#include "dialect.glsl"
#include "records.glsl"
#include "core/kernel/chacha.inc"
#include "core/kernel/poly1305.inc"

layout(push_constant) uniform Push { uint messageCount; };

void main() {
  uint message = gl_GlobalInvocationID.x;
  if (message >= messageCount) return;
  outcomes[message] = polyOutcome(message);
  reportIfCutShort();
}
