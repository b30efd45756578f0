// Each of 30 pixels works out one of a key's round keys. Timing: see engine/kernels/aes_arithmetic.inc.
#include "shaders/gl/tile.glsl"
#include "engine/kernels/aes_arithmetic.inc"
#include "engine/kernels/round_key.inc"

uniform uint keyWords;

void main() {
  uint number = min(pixelIndex() % 15u, keyWords + 6u);
  result = roundKeyOf(keyAt(0), keyAt(1), keyWords, number, pixelIndex() >= 15u);
}
