#pragma once

#include "base/bytes.h"

namespace pxc {

// For bytes that will not be read again soon: it neither reads the destination first nor leaves it in the
// cache.
void copyPastCache(uint8_t* to, ByteView from);

}  // namespace pxc
