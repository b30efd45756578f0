#pragma once

#include "base/bytes.h"

namespace pxc {

// Copies with non-temporal stores, for bytes that will not be read again soon. It neither reads the
// destination first nor leaves it in the cache.
void streamingCopy(uint8_t* to, ByteView from);

}  // namespace pxc
