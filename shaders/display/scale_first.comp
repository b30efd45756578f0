#version 450
// The first pass of scaling. Its output is floating point, which keeps the overshoot for the second.
#extension GL_GOOGLE_include_directive : require

layout(binding = 1, rgba16f) uniform writeonly image2D target;
layout(binding = 2, rgba8) uniform readonly image2D source;

#include "shaders/display/scale.glsl"
