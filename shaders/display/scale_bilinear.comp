#version 450
// Bilinear scaling in one pass, a pixel an invocation.

layout(local_size_x = 16, local_size_y = 8) in;

// This must match BilinearPush in vk/display/scaler.cpp.
layout(push_constant) uniform Push {
  uvec2 origin;
  uvec2 size;
  uvec2 sourceSize;
};
layout(binding = 0, rgba8) uniform writeonly image2D target;
layout(binding = 1, rgba8) uniform readonly image2D source;

void main() {
  uvec2 at = gl_GlobalInvocationID.xy;
  if (any(greaterThanEqual(at, size))) return;
  vec2 last = vec2(sourceSize - 1u);
  vec2 centre = clamp((vec2(at) + 0.5) * vec2(sourceSize) / vec2(size) - 0.5, vec2(0.0), last);
  ivec2 low = ivec2(centre);
  ivec2 high = min(low + 1, ivec2(last));
  vec2 share = centre - vec2(low);
  vec3 above = mix(imageLoad(source, low).rgb, imageLoad(source, ivec2(high.x, low.y)).rgb, share.x);
  vec3 below = mix(imageLoad(source, ivec2(low.x, high.y)).rgb, imageLoad(source, high).rgb, share.x);
  imageStore(target, ivec2(origin + at), vec4(mix(above, below, share.y), 1.0));
}
