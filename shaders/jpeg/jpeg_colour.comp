#version 450
// Turns the planes into upright RGB, but only if every stage before succeeded. Four by two pixels an
// invocation. Chroma is interpolated and colour is rounded as in libjpeg, so the two give the same pixels.
#extension GL_GOOGLE_include_directive : require
#include "shaders/jpeg/jpeg.glsl"

layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 2) readonly buffer Planes { uint planeWords[]; };
layout(binding = 3, rgba8) uniform writeonly image2D picture;

#include "shaders/upright.glsl"

struct TwoRows {
  ivec4 top;
  ivec4 bottom;
};

uint planeWord(uint component, uint x, uint y) { return planeWords[(planeStart(component) + y * planeStride(component) + x) / 4u]; }

ivec4 bytesOf(uvec4 words, uvec4 places) { return ivec4((words >> (8u * (places % 4u))) & 0xffu); }

TwoRows fullSizeRows(uint component, uvec2 corner) {
  const uvec4 places = uvec4(0u, 1u, 2u, 3u);
  return TwoRows(bytesOf(uvec4(planeWord(component, corner.x, corner.y)), places),
                 bytesOf(uvec4(planeWord(component, corner.x, corner.y + 1u)), places));
}

// The four samples from x - 1, with the plane's edges repeated.
ivec4 halfSizeRow(uint component, int x, int y) {
  ivec2 last = ivec2((size + 1u) / 2u) - 1;
  uvec4 xs = uvec4(clamp(x + ivec4(-1, 0, 1, 2), 0, last.x));
  uint row = uint(clamp(y, 0, last.y));
  uvec4 left = uvec4(planeWord(component, xs.x, row));
  uvec4 right = uvec4(planeWord(component, xs.w, row));
  return bytesOf(mix(right, left, equal(xs / 4u, uvec4(xs.x / 4u))), xs);
}

// A triangle filter: three parts of the nearer sample to one of the farther, down and then across.
ivec4 interpolate(ivec4 nearRow, ivec4 farRow) {
  if (size.x <= 4u) return nearRow.yyzz;  // libjpeg does not filter so narrow a picture
  ivec4 columns = 3 * nearRow + farRow;
  return (3 * columns.yyzz + columns.xzyw + ivec4(8, 7, 8, 7)) >> 4;
}

TwoRows chromaRows(uint component, uvec2 corner) {
  if (lumaSampling == 1u) return fullSizeRows(component, corner);
  ivec2 at = ivec2(corner / 2u);
  ivec4 middle = halfSizeRow(component, at.x, at.y);
  return TwoRows(interpolate(middle, halfSizeRow(component, at.x, at.y - 1)),
                 interpolate(middle, halfSizeRow(component, at.x, at.y + 1)));
}

#define FIXED(factor) int((factor) * 65536.0 + 0.5)

void storeRow(uvec2 first, ivec4 luma, ivec4 cb, ivec4 cr) {
  cb -= 128;
  cr -= 128;
  ivec4 red = luma + ((FIXED(1.402) * cr + 32768) >> 16);
  ivec4 green = luma + ((32768 - FIXED(0.34414) * cb - FIXED(0.71414) * cr) >> 16);
  ivec4 blue = luma + ((FIXED(1.772) * cb + 32768) >> 16);
  PXC_UNROLL
  for (uint i = 0u; i < 4u; ++i) {
    uvec2 at = first + uvec2(i, 0u);
    if (all(lessThan(at, size))) imageStore(picture, ivec2(origin) + upright(at), vec4(red[i], green[i], blue[i], 255) / 255.0);
  }
}

void main() {
  uvec2 corner = gl_GlobalInvocationID.xy * uvec2(4u, 2u);
  if (any(greaterThanEqual(corner, size)) || !mayDraw()) return;
  TwoRows luma = fullSizeRows(0u, corner);
  TwoRows cb = chromaRows(1u, corner);
  TwoRows cr = chromaRows(2u, corner);
  storeRow(corner, luma.top, cb.top, cr.top);
  storeRow(corner + uvec2(0u, 1u), luma.bottom, cb.bottom, cr.bottom);
}
