// What every shader of the gl backend starts with. The #version line is added when it is compiled: 330 core,
// or 300 es.
precision highp float;
precision highp int;
precision highp usampler2D;

#define PXC_DEVICE_FN
#define PXC_UNROLL
#define PXC_ROLLED

#include "shaders/words.glsl"
