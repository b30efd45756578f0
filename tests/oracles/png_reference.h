// libpng at its defaults: the baseline for pictures without loss.
#pragma once

#include "tests/oracles/surface.h"

namespace pxc::reference {

Bytes encodePng(const Surface& surface);
Rgb decodePng(ByteView png);

}  // namespace pxc::reference
