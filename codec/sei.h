// Reads supplemental enhancement information, whose messages H.264 and H.265 share.
#pragma once

#include "codec/nal_codec.h"

namespace pxc {

// Returns MaxCLL if it is given and not 0, or else the mastering display's maximum, in cd/m2. Other NAL units
// are skipped, and so is a message that is cut short.
std::optional<uint16_t> peakLuminanceIn(const NalCodec& codec, std::span<const ByteView> nalUnits);

}  // namespace pxc
