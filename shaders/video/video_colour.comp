#version 450
// Crops a video decoder's planes and turns them into upright RGB, a pixel an invocation. Chroma is interpolated from
// H.264's usual sites: on the even columns, and half way between two rows.
#extension GL_GOOGLE_include_directive : require

layout(local_size_x = 16, local_size_y = 8) in;

// This must match ColourPush in vk/video/colour.cpp.
layout(push_constant) uniform Push {
  uvec2 size;
  uvec2 cropCorner;
  uvec2 codedSize;
  uint orientation;
  uint fullRange;
  float kr;
  float kb;
};
layout(binding = 0) readonly buffer Planes { uint planeWords[]; };
layout(binding = 1, rgba8) uniform writeonly image2D picture;

#include "shaders/upright.glsl"

uint planeBytes(uint at) { return planeWords[at / 4u] >> (8u * (at % 4u)); }

// Coordinates are clamped to the edges of the cropped picture.
vec2 chromaAt(int x, int y) {
  uvec2 at = cropCorner / 2u + uvec2(clamp(ivec2(x, y), ivec2(0), ivec2((size - 1u) / 2u)));
  uint pair = planeBytes(codedSize.x * (codedSize.y + at.y) + 2u * at.x);
  return vec2(pair & 0xffu, pair >> 8 & 0xffu);
}

vec2 chromaOfRow(int x, int row) { return (chromaAt(x / 2, row) + chromaAt((x + 1) / 2, row)) / 2.0; }

void main() {
  uvec2 at = gl_GlobalInvocationID.xy;
  if (any(greaterThanEqual(at, size))) return;
  int row = int(at.y / 2u);
  vec2 chroma = mix(chromaOfRow(int(at.x), row), chromaOfRow(int(at.x), at.y % 2u == 0u ? row - 1 : row + 1), 0.25);
  float luma = float(planeBytes(codedSize.x * (cropCorner.y + at.y) + cropCorner.x + at.x) & 0xffu);

  luma = fullRange != 0u ? luma / 255.0 : (luma - 16.0) / 219.0;
  chroma = (chroma - 128.0) / (fullRange != 0u ? 255.0 : 224.0);
  float blue = luma + 2.0 * (1.0 - kb) * chroma.x;
  float red = luma + 2.0 * (1.0 - kr) * chroma.y;
  float green = (luma - kr * red - kb * blue) / (1.0 - kr - kb);
  imageStore(picture, upright(at), vec4(red, green, blue, 1.0));
}
