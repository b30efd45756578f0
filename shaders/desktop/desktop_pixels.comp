#version 450
// Draws a rectangle of RGBA words, if no fault has been reported: the cursor's shape, or a copy's buffered source.
// One invocation a pixel. The host has checked its bounds.
#extension GL_GOOGLE_include_directive : require
#include "shaders/dialect.glsl"
#include "shaders/report.glsl"

layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 1) readonly buffer Pixels { uint pixels[]; };
layout(binding = 2, rgba8) uniform writeonly image2D target;
layout(push_constant) uniform Push {
  uvec2 corner;
  uvec2 size;
  uint start;
};

void main() {
  uvec2 at = gl_GlobalInvocationID.xy;
  if (any(greaterThanEqual(at, size)) || !mayDraw()) return;
  imageStore(target, ivec2(corner + at), unpackUnorm4x8(pixels[start + at.y * size.x + at.x]));
}
