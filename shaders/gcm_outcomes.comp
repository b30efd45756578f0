#version 450
// Turns each message's hash into its tag, its verdict or its carry. One invocation a message.
// Timing: see lane_aes.glsl and gf128.inc. Tags are compared whole.
#extension GL_GOOGLE_include_directive : require
#include "dialect.glsl"
#include "lane_aes.glsl"

layout(push_constant) uniform Push { uint messageCount; };

void main() {
  fillLaneTable();
  barrier();
  uint message = gl_GlobalInvocationID.x;
  if (message >= messageCount) return;
  outcomes[message] = gcmOutcome(message, outcomes[message], encryptOne(gcmCounter(message), messages[message].key));
  reportIfCutShort();
}
