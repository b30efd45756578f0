#version 450
// Lays a cursor with premultiplied alpha over a picture. One invocation a pixel of the cursor.

layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 0) readonly buffer Shape { uint shape[]; };
layout(binding = 1, rgba8) uniform image2D picture;
layout(push_constant) uniform Push {
  ivec2 corner;
  uvec2 size;
  uvec2 pictureSize;
};

void main() {
  uvec2 inShape = gl_GlobalInvocationID.xy;
  ivec2 at = corner + ivec2(inShape);
  if (any(greaterThanEqual(inShape, size)) || any(greaterThanEqual(uvec2(at), pictureSize))) return;
  vec4 over = unpackUnorm4x8(shape[inShape.y * size.x + inShape.x]);
  imageStore(picture, at, over + (1.0 - over.a) * imageLoad(picture, at));
}
