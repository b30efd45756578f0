#version 450
// Blends an overlay with premultiplied alpha over an opaque image, a pixel an invocation.

layout(local_size_x = 16, local_size_y = 8) in;

// This must match OverlayPush in vk/display/compositor.cpp.
layout(push_constant) uniform Push {
  uvec2 origin;
  uvec2 size;
};
layout(binding = 0, rgba8) uniform image2D target;
layout(binding = 1, rgba8) uniform readonly image2D overlay;

void main() {
  uvec2 at = gl_GlobalInvocationID.xy;
  if (any(greaterThanEqual(at, size))) return;
  vec4 over = imageLoad(overlay, ivec2(at));
  if (over == vec4(0.0)) return;
  ivec2 to = ivec2(origin + at);
  imageStore(target, to, vec4(over.rgb + (1.0 - over.a) * imageLoad(target, to).rgb, 1.0));
}
