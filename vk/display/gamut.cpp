#include "vk/display/gamut.h"

#include "codec/colour_tags.h"

namespace pxc::vk {
namespace {

constexpr Vector3 xyzOf(double x, double y) { return {x / y, 1, (1 - x - y) / y}; }

// The chromaticities of red, green and blue, and of white, from ITU-T H.273.
constexpr Matrix3 kBt709 = {xyzOf(0.640, 0.330), xyzOf(0.300, 0.600), xyzOf(0.150, 0.060)};
constexpr Matrix3 kBt2020 = {xyzOf(0.708, 0.292), xyzOf(0.170, 0.797), xyzOf(0.131, 0.046)};
constexpr Matrix3 kP3 = {xyzOf(0.680, 0.320), xyzOf(0.265, 0.690), xyzOf(0.150, 0.060)};
constexpr Vector3 kD65 = xyzOf(0.3127, 0.3290);
constexpr Vector3 kDciWhite = xyzOf(0.314, 0.351);

// Bradford's cone responses, in which one white is adapted to another.
constexpr Matrix3 kBradford = {
    {{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};

constexpr double dot(const Vector3& a, const Vector3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

constexpr Vector3 cross(const Vector3& a, const Vector3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

constexpr Vector3 times(const Matrix3& m, const Vector3& v) {
  return {dot(m[0], v), dot(m[1], v), dot(m[2], v)};
}

// Returns how much of each of three vectors adds up to the fourth, by Cramer's rule.
constexpr Vector3 coordinatesIn(const Matrix3& basis, const Vector3& v) {
  const Vector3 volumes =
      times({cross(basis[1], basis[2]), cross(basis[2], basis[0]), cross(basis[0], basis[1])}, v);
  const double whole = dot(basis[0], cross(basis[1], basis[2]));
  return {volumes[0] / whole, volumes[1] / whole, volumes[2] / whole};
}

// Returns the cone responses to each primary at its full strength, as shares of the responses to white.
constexpr Matrix3 conesOf(const Matrix3& primaries, const Vector3& white) {
  const Vector3 strengths = coordinatesIn(primaries, white);
  Matrix3 cones{};
  for (size_t primary = 0; primary < 3; ++primary) {
    for (size_t cone = 0; cone < 3; ++cone)
      cones[primary][cone] =
          strengths[primary] * dot(kBradford[cone], primaries[primary]) / dot(kBradford[cone], white);
  }
  return cones;
}

constexpr Matrix3 conversionFrom(const Matrix3& primaries, const Vector3& white) {
  Matrix3 matrix{};
  for (size_t from = 0; from < 3; ++from) {
    const Vector3 column = coordinatesIn(conesOf(kBt709, kD65), conesOf(primaries, white)[from]);
    for (size_t to = 0; to < 3; ++to) matrix[to][from] = column[to];
  }
  return matrix;
}

}  // namespace

std::optional<Matrix3> matrixToBt709(uint8_t primaries) {
  if (primaries == kBt2020Primaries) return conversionFrom(kBt2020, kD65);
  if (primaries == kDisplayP3Primaries) return conversionFrom(kP3, kD65);
  if (primaries == kDciP3Primaries) return conversionFrom(kP3, kDciWhite);
  return std::nullopt;
}

}  // namespace pxc::vk
