#version 450
// Crops a video decoder's 4:2:0 planes and turns them into upright SDR RGB, a pixel an invocation. Chroma is
// interpolated bilinearly from its sites.
#extension GL_GOOGLE_include_directive : require

layout(local_size_x = 16, local_size_y = 8) in;

// These must match Light and constantsFor in vk/video/colour.cpp.
const uint kUnchanged = 0u;
const uint kGamma = 1u;
const uint kPq = 2u;
const uint kHlg = 3u;
layout(constant_id = 0) const bool kTenBits = false;
layout(constant_id = 1) const bool kYCgCo = false;
layout(constant_id = 2) const uint kLight = kUnchanged;
layout(constant_id = 3) const int kChromaX = 0;
layout(constant_id = 4) const int kChromaY = 1;
// The matrix to BT.709's primaries, by rows.
layout(constant_id = 5) const float kRr = 1.0;
layout(constant_id = 6) const float kRg = 0.0;
layout(constant_id = 7) const float kRb = 0.0;
layout(constant_id = 8) const float kGr = 0.0;
layout(constant_id = 9) const float kGg = 1.0;
layout(constant_id = 10) const float kGb = 0.0;
layout(constant_id = 11) const float kBr = 0.0;
layout(constant_id = 12) const float kBg = 0.0;
layout(constant_id = 13) const float kBb = 1.0;

// This must match ColourPush in vk/video/colour.cpp.
layout(push_constant) uniform Push {
  uvec2 size;
  uvec2 cropCorner;
  uint codedWidth;
  uint chromaStart;
  uint orientation;
  uint fullRange;
  float kr;
  float kb;
  float peakLuminance;
  float gamma;
};
layout(binding = 0) readonly buffer Luma { uint lumaWords[]; };
layout(binding = 1) readonly buffer Chroma { uint chromaWords[]; };
layout(binding = 2, rgba8) uniform writeonly image2D picture;

#include "shaders/display/light.glsl"
#include "shaders/upright.glsl"

float lumaAt(uvec2 at) {
  uint index = codedWidth * (cropCorner.y + at.y) + cropCorner.x + at.x;
  if (kTenBits) return float(lumaWords[index / 2u] >> (16u * (index % 2u) + 6u) & 0x3ffu);
  return float(lumaWords[index / 4u] >> (8u * (index % 4u)) & 0xffu);
}

// Coordinates are clamped to the edges of the cropped picture.
vec2 chromaAt(ivec2 site) {
  uvec2 at = cropCorner / 2u + uvec2(clamp(site, ivec2(0), ivec2((size - 1u) / 2u)));
  uint index = chromaStart + codedWidth / 2u * at.y + at.x;
  uint pair = kTenBits ? chromaWords[index] : chromaWords[index / 2u] >> (16u * (index % 2u));
  return kTenBits ? vec2(pair >> 6 & 0x3ffu, pair >> 22) : vec2(pair & 0xffu, pair >> 8 & 0xffu);
}

vec2 interpolatedChroma(uvec2 at) {
  ivec2 quarters = 2 * ivec2(at) - ivec2(kChromaX, kChromaY);
  ivec2 site = quarters >> 2;
  vec2 share = vec2(quarters & 3) / 4.0;
  return mix(mix(chromaAt(site), chromaAt(site + ivec2(1, 0)), share.x),
             mix(chromaAt(site + ivec2(0, 1)), chromaAt(site + 1), share.x), share.y);
}

vec3 signalAt(uvec2 at) {
  float scale = kTenBits ? 4.0 : 1.0;
  float top = 256.0 * scale - 1.0;
  float luma = fullRange != 0u ? lumaAt(at) / top : (lumaAt(at) - 16.0 * scale) / (219.0 * scale);
  // H.273 gives YCgCo's colour differences the scale of its luma.
  float chromaRange = fullRange != 0u ? top : (kYCgCo ? 219.0 : 224.0) * scale;
  vec2 chroma = (interpolatedChroma(at) - 128.0 * scale) / chromaRange;
  if (kYCgCo) return luma + vec3(chroma.y - chroma.x, chroma.x, -chroma.x - chroma.y);
  float blue = luma + 2.0 * (1.0 - kb) * chroma.x;
  float red = luma + 2.0 * (1.0 - kr) * chroma.y;
  return vec3(red, (luma - kr * red - kb * blue) / (1.0 - kr - kb), blue);
}

vec3 forDisplay(vec3 signal) {
  float peak = peakLuminance / kReferenceWhite;
  vec3 light = kLight == kPq ? pqEotf(signal) : kLight == kHlg ? hlgEotf(signal, peak, gamma) : power(signal, gamma);
  light = intoGamut(light * mat3(kRr, kRg, kRb, kGr, kGg, kGb, kBr, kBg, kBb));
  return kLight == kGamma ? power(toneMapped(light, 1.0), 1.0 / gamma) : power(toneMapped(light, peak), 1.0 / kBt1886Gamma);
}

// Bayer's 8x8 matrix interleaves the bits of x ^ y and of y, in reverse. Its thresholds lie strictly between 0 and 1,
// so black and white stay clean.
vec3 dithered(vec3 signal, uvec2 at) {
  uint mixed = at.x ^ at.y;
  uint rank = (mixed & 1u) << 5 | (at.y & 1u) << 4 | (mixed & 2u) << 2 | (at.y & 2u) << 1 | (mixed & 4u) >> 1 | (at.y & 4u) >> 2;
  return floor(255.0 * signal + (float(rank) + 0.5) / 64.0) / 255.0;
}

void main() {
  uvec2 at = gl_GlobalInvocationID.xy;
  if (any(greaterThanEqual(at, size))) return;
  vec3 signal = signalAt(at);
  if (kLight != kUnchanged) signal = forDisplay(clamp(signal, 0.0, 1.0));
  if (kTenBits) signal = dithered(signal, at);
  imageStore(picture, upright(at), vec4(signal, 1.0));
}
