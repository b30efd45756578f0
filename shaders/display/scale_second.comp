#version 450
// The second pass of scaling, along the other axis.
#extension GL_GOOGLE_include_directive : require

layout(binding = 1, rgba8) uniform writeonly image2D target;
layout(binding = 2, rgba16f) uniform readonly image2D source;

#include "shaders/display/scale.glsl"
