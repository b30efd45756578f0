// The formulas of ITU-T H.273 and of ITU-R BT.2100 and BT.2390 as they are printed, in double precision.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>

#include "codec/colour_tags.h"

namespace pxc::test::itu {

using Triple = std::array<double, 3>;

inline double weighted(const Triple& weights, const Triple& rgb) {
  return weights[0] * rgb[0] + weights[1] * rgb[1] + weights[2] * rgb[2];
}

// Takes the code values of Y, Cb and Cr.
inline Triple signalOf(const Triple& codes, int bits, const ColourTags& tags) {
  const double step = 1 << (bits - 8);
  const bool isFull = tags.range == ColourTags::Range::Full;
  const auto luma = [&](double code) { return isFull ? code / (256 * step - 1) : (code / step - 16) / 219; };
  const double u = codes[1] - 128 * step;
  const double v = codes[2] - 128 * step;
  if (tags.matrix == 8) return {luma(codes[0] - u + v), luma(codes[0] + u), luma(codes[0] - u - v)};
  static const std::map<int, std::pair<double, double>> kWeights = {{1, {0.2126, 0.0722}},
                                                                    {4, {0.30, 0.11}},
                                                                    {6, {0.299, 0.114}},
                                                                    {7, {0.212, 0.087}},
                                                                    {9, {0.2627, 0.0593}}};
  const auto [kr, kb] = kWeights.at(tags.matrix);
  const double y = luma(codes[0]);
  const double range = isFull ? 256 * step - 1 : 224 * step;
  return {y + 2 * (1 - kr) * v / range,
          y - 2 * (kb * (1 - kb) * u + kr * (1 - kr) * v) / range / (1 - kr - kb),
          y + 2 * (1 - kb) * u / range};
}

inline double pqToNits(double signal) {
  const double root = std::pow(signal, 1 / 78.84375);
  return 10000 *
         std::pow(std::max(root - 0.8359375, 0.0) / (18.8515625 - 18.6875 * root), 1 / 0.1593017578125);
}

inline double nitsToPq(double nits) {
  const double y = std::pow(nits / 10000, 0.1593017578125);
  return std::pow((0.8359375 + 18.8515625 * y) / (1 + 18.6875 * y), 78.84375);
}

inline Triple hlgToNits(Triple rgb, double peak) {
  for (double& e : rgb)
    e = e <= 0.5 ? e * e / 3 : (std::exp((e - 0.55991073) / 0.17883277) + 0.28466892) / 12;
  const double gain =
      peak * std::pow(weighted({0.2627, 0.6780, 0.0593}, rgb), 0.2 + 0.42 * std::log10(peak / 1000));
  for (double& e : rgb) e *= gain;
  return rgb;
}

inline double eetf(double nits, double peak) {
  const double e1 = std::min(nitsToPq(nits) / nitsToPq(peak), 1.0);
  const double maxLum = nitsToPq(203) / nitsToPq(peak);
  const double ks = 1.5 * maxLum - 0.5;
  if (e1 < ks) return nits;
  const double t = (e1 - ks) / (1 - ks);
  const double e2 = (2 * t * t * t - 3 * t * t + 1) * ks + (t * t * t - 2 * t * t + t) * (1 - ks) +
                    (-2 * t * t * t + 3 * t * t) * maxLum;
  return pqToNits(e2 * nitsToPq(peak));
}

// These are the published matrices, which the product derives from chromaticities instead.
inline Triple toBt709(const Triple& rgb, uint8_t primaries) {
  static const std::map<int, std::array<Triple, 3>> kMatrices = {
      {1, {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}},
      {9,
       {{{1.660491, -0.587641, -0.072850},
         {-0.124550, 1.132900, -0.008349},
         {-0.018151, -0.100579, 1.118730}}}},
      {12, {{{1.224940, -0.224940, 0}, {-0.042057, 1.042057, 0}, {-0.019638, -0.078636, 1.098274}}}}};
  const auto& rows = kMatrices.at(primaries);
  return {weighted(rows[0], rgb), weighted(rows[1], rgb), weighted(rows[2], rgb)};
}

// Follows docs/colour.md from R'G'B' to the output's R'G'B'.
inline Triple displayed(Triple rgb, const ColourTags& tags, double peak) {
  for (double& e : rgb) e = std::clamp(e, 0.0, 1.0);
  const bool isHdr = tags.transfer == 16 || tags.transfer == 18;
  if (!isHdr && tags.primaries == 1) return rgb;
  const double gamma = tags.transfer == 13 ? 2.2 : 2.4;
  if (tags.transfer == 18) {
    rgb = hlgToNits(rgb, peak);
  } else {
    for (double& e : rgb) e = isHdr ? pqToNits(e) : 203 * std::pow(e, gamma);
  }
  rgb = toBt709(rgb, tags.primaries);
  const double grey = weighted({0.2126, 0.7152, 0.0722}, rgb);
  if (grey <= 0) return {};
  const double saturation = std::ranges::min(rgb) < 0 ? grey / (grey - std::ranges::min(rgb)) : 1;
  for (double& e : rgb) e = std::max(grey + saturation * (e - grey), 0.0);
  const double largest = std::ranges::max(rgb);
  const double mapped = isHdr && peak > 203 ? eetf(largest, peak) : std::min(largest, 203.0);
  for (double& e : rgb) e = std::pow(e * mapped / largest / 203, 1 / gamma);
  return rgb;
}

}  // namespace pxc::test::itu
