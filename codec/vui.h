// The first fields of the video usability information, which H.264 and H.265 share (annex E of each).
#pragma once

#include <optional>

#include "codec/colour_tags.h"
#include "codec/nal_reader.h"

namespace pxc {

struct Vui {
  std::optional<Size> pixelAspect{};
  ColourTags colour{};
  uint8_t chromaLocation = 0;
};

// Reads from aspect_ratio_info_present_flag to chroma_sample_loc_type_bottom_field.
Vui readVuiStart(NalReader& reader);

}  // namespace pxc
