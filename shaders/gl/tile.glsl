// A pass gives 16 bytes for each pixel, row by row, as little-endian words. gl/shader/tile.h is the other half.
#include "shaders/gl/dialect.glsl"

const uint kTileWidth = 1024u;

uniform usampler2D inputTile;
layout(location = 0) out uvec4 result;

uint pixelIndex() { return uint(gl_FragCoord.y) * kTileWidth + uint(gl_FragCoord.x); }

uvec4 inputAt(uint index) { return texelFetch(inputTile, ivec2(index % kTileWidth, index / kTileWidth), 0); }

layout(std140) uniform Key {
  uvec4 secret[4];
  uvec4 roundKeys[30];  // 15 for encryption, then 15 for decryption
} key;
