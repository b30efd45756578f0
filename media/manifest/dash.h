// Reads a DASH manifest (ISO/IEC 23009-1).
#pragma once

#include "media/manifest/presentation.h"

namespace pxc::media {

// Its errors give only the reason.
Presentation parseDash(const ResourceReader::Document& manifest);

}  // namespace pxc::media
