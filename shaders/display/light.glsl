// Takes R'G'B' with a wide gamut or a high dynamic range to SDR with BT.709's primaries. See docs/colour.md.
// Light is relative to reference white.

const float kReferenceWhite = 203.0;  // cd/m2, from ITU-R BT.2408
const float kPqRange = 10000.0 / kReferenceWhite;
const float kBt1886Gamma = 2.4;

// The constants of PQ and HLG, from ITU-R BT.2100.
const float kM1 = 2610.0 / 16384.0;
const float kM2 = 2523.0 / 4096.0 * 128.0;
const float kC1 = 3424.0 / 4096.0;
const float kC2 = 2413.0 / 4096.0 * 32.0;
const float kC3 = 2392.0 / 4096.0 * 32.0;
const float kHlgA = 0.17883277;
const float kHlgB = 1.0 - 4.0 * kHlgA;
const float kHlgC = 0.5 - kHlgA * log(4.0 * kHlgA);

const vec3 kBt2020Luminance = vec3(0.2627, 0.6780, 0.0593);
const vec3 kBt709Luminance = vec3(0.2126, 0.7152, 0.0722);
// This keeps logarithms and divisors away from zero, and is far below one step of the output.
const float kDarkest = 1e-12;

float largestOf(vec3 rgb) { return max(rgb.r, max(rgb.g, rgb.b)); }

vec3 power(vec3 base, float exponent) { return pow(max(base, kDarkest), vec3(exponent)); }

vec3 pqEotf(vec3 signal) {
  vec3 root = power(signal, 1.0 / kM2);
  return kPqRange * power((root - kC1) / (kC2 - kC3 * root), 1.0 / kM1);
}

float pqInverseEotf(float light) {
  float root = pow(light / kPqRange, kM1);
  return pow((kC1 + kC2 * root) / (1.0 + kC3 * root), kM2);
}

// The inverse OETF, and then the OOTF of a display with that peak and system gamma.
vec3 hlgEotf(vec3 signal, float peak, float gamma) {
  vec3 scene = mix(signal * signal / 3.0, (exp((signal - kHlgC) / kHlgA) + kHlgB) / 12.0, greaterThan(signal, vec3(0.5)));
  return peak * pow(max(dot(scene, kBt2020Luminance), kDarkest), gamma - 1.0) * scene;
}

// A colour outside the gamut moves towards the grey of its own luminance, until no component is negative.
vec3 intoGamut(vec3 light) {
  float lowest = min(light.r, min(light.g, light.b));
  float grey = max(dot(light, kBt709Luminance), kDarkest);
  return lowest < 0.0 ? mix(light, vec3(grey), lowest / (lowest - grey)) : light;
}

// The EETF of ITU-R BT.2390, from a peak above reference white to reference white, with black at zero.
float eetf(float light, float peak) {
  float peakSignal = pqInverseEotf(peak);
  float signal = min(pqInverseEotf(light) / peakSignal, 1.0);
  float maxLum = pqInverseEotf(1.0) / peakSignal;
  float knee = 1.5 * maxLum - 0.5;
  if (signal <= knee) return light;
  // With this knee, the report's Hermite spline reduces to one cube.
  float rest = (1.0 - signal) / (1.0 - knee);
  return pqEotf(vec3(peakSignal * (maxLum - (maxLum - knee) * rest * rest * rest))).x;
}

// Scaling all three components by what the largest needs keeps the hue, and leaves nothing to clip.
vec3 toneMapped(vec3 light, float peak) {
  float largest = max(largestOf(light), kDarkest);
  return light * (min(peak > 1.0 ? eetf(largest, peak) : largest, 1.0) / largest);
}
