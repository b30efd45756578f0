#pragma once

#include "codec/picture_format.h"

namespace pxc {

// How the container says that its pictures are displayed. Its pixel aspect overrides the bitstream's, but the
// bitstream's colour overrides the container's.
struct Appearance {
  std::optional<Size> pixelAspect{};
  std::optional<Colour> colour{};  // empty if the container names no matrix
  uint8_t orientation = 0;
  bool isFullRange = false;  // used when `colour` is empty
  uint8_t primaries = kUnspecified;
  uint8_t transfer = kUnspecified;
  // The brightest that HDR pictures get, in cd/m2: MaxCLL, or else the mastering display's. 0 if unknown.
  uint16_t peakLuminance = 0;

  Colour colourFor(Size size) const;
  Picture pictureOf(const PictureFormat& format) const;
  // Returns the tags with which to display a picture. Only the transfer may be left unspecified.
  ColourTags tagsOf(const PictureFormat& format) const;
};

}  // namespace pxc
