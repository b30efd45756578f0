// Where a pixel goes in the upright picture. The includer provides `size` and `orientation`.

// These flags match codec/picture.h.
const uint kTranspose = 1u;
const uint kMirrorLeftRight = 2u;
const uint kMirrorTopBottom = 4u;

ivec2 upright(uvec2 at) {
  uvec2 last = size - 1u;
  if ((orientation & kTranspose) != 0u) {
    at = at.yx;
    last = last.yx;
  }
  return ivec2((orientation & kMirrorLeftRight) != 0u ? last.x - at.x : at.x,
               (orientation & kMirrorTopBottom) != 0u ? last.y - at.y : at.y);
}
