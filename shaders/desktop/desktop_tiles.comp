#version 450
// Draws the `raw` and `tiles` rectangles of an update. It runs twice: first to check them, and then to draw if nothing
// has been reported.
//
// Layout: a workgroup takes a tile, and an invocation one of its shares. Bound and timing: see tiles.glsl.
#extension GL_GOOGLE_include_directive : require
#include "shaders/dialect.glsl"
#include "shaders/report.glsl"
#include "shaders/desktop/tile.glsl"

layout(binding = 1) readonly buffer Payload { uint payload[]; };
layout(binding = 2) readonly buffer Tiles { Tile tiles[]; };
layout(binding = 3, rgba8) uniform writeonly image2D desktop;
layout(push_constant) uniform Push {
  uint dictionaryEnd;
  uint drawing;
};

#include "shaders/desktop/tiles.glsl"

layout(local_size_x = kSharesPerTile) in;

void main() {
  if (drawing != 0u ? !mayDraw() : !isAuthentic(0u)) return;
  takeShare(tiles[gl_WorkGroupID.x], gl_LocalInvocationID.x, drawing != 0u);
  if (malformed && drawing == 0u) atomicOr(faults, kMalformed);
}
