// Reads an HLS playlist (RFC 8216).
#pragma once

#include "media/manifest/presentation.h"

namespace pxc::media {

// Takes a multivariant playlist or a media playlist. Its errors give only the reason.
Presentation parseHls(const ResourceReader::Document& manifest);

}  // namespace pxc::media
