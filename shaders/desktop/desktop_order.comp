#version 450
// Keeps updates that are in flight together from being applied past one that failed. One invocation runs beside
// an update's checks, and one beside its drawing, which also gives the host its verdict.
#extension GL_GOOGLE_include_directive : require
#include "shaders/dialect.glsl"
#include "shaders/report.glsl"

layout(local_size_x = 1) in;
layout(binding = 1) buffer Order { uint latestWasApplied; };
layout(binding = 2) writeonly buffer Verdict { uint verdict; };
layout(push_constant) uniform Push { uint drawing; };

void main() {
  if (drawing != 0u) {
    latestWasApplied = mayDraw() ? 1u : 0u;
    verdict = faults | (isAuthentic(0u) ? 0u : kForged);
  } else if (latestWasApplied == 0u) {
    atomicOr(faults, kSkipped);
  }
}
