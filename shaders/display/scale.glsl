// One pass of a separable filter, a pixel an invocation. The includer declares `source` and `target`.

layout(local_size_x = 16, local_size_y = 8) in;

// This must match ScalePush in vk/display/scaler.cpp.
layout(push_constant) uniform Push {
  uvec2 origin;
  uvec2 size;
  uint axis;
  uint tapCount;
};
// Each row has a word for each output pixel along the axis. The first row has the position of its first tap, and
// each later row the weight of one tap.
layout(binding = 0) readonly buffer Taps { uint taps[]; };

void main() {
  uvec2 at = gl_GlobalInvocationID.xy;
  if (any(greaterThanEqual(at, size))) return;
  uint pixel = axis == 0u ? at.x : at.y;
  uint rowSize = axis == 0u ? size.x : size.y;
  ivec2 along = axis == 0u ? ivec2(1, 0) : ivec2(0, 1);
  ivec2 from = ivec2(at) + along * (int(taps[pixel]) - int(pixel));
  vec3 sum = vec3(0.0);
  for (uint tap = 1u; tap <= tapCount; ++tap, from += along)
    sum += uintBitsToFloat(taps[tap * rowSize + pixel]) * imageLoad(source, from).rgb;
  imageStore(target, ivec2(origin + at), vec4(sum, 1.0));
}
