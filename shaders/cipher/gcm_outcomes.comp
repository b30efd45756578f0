#version 450
// Turns each message's hash into its tag, its verdict or its stream state. One invocation a message.
// Timing: see the variant's counter_aes.glsl, and gf128.inc. Tags are compared whole.
#extension GL_GOOGLE_include_directive : require
#include "shaders/dialect.glsl"
#include "shaders/cipher/records.glsl"

layout(push_constant) uniform Push {
  uint messageCount;
  uint rounds;
};

#include "shaders/cipher/counter_mode.glsl"

void main() {
  prepareTables();
  barrier();
  uint message = gl_GlobalInvocationID.x;
  if (message >= messageCount) return;
  outcomes[message] = gcmOutcome(message, outcomes[message], encryptOne(gcmCounter(message), messages[message].key));
  reportIfCutShort();
}
