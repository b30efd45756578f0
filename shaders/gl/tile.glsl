// A pass gives 16 bytes for each pixel, row by row, as little-endian words. gl/shader/tile.h is the other half.
#include "shaders/gl/dialect.glsl"

const uint kTileWidth = 1024u;

uniform usampler2D inputTile;
layout(location = 0) out uvec4 result;

uint pixelIndex() { return uint(gl_FragCoord.y) * kTileWidth + uint(gl_FragCoord.x); }

uvec4 inputAt(uint index) { return texelFetch(inputTile, ivec2(index % kTileWidth, index / kTileWidth), 0); }

// A row of pixels: 4 of a secret, or 15 round keys for encryption and then 15 for decryption.
uniform usampler2D key;

uvec4 keyAt(int index) { return texelFetch(key, ivec2(index, 0), 0); }
