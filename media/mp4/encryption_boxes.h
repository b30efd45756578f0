// Takes Common Encryption's signalling out of a box without changing its size, so that every offset in the
// file stays right. Each box of the encryption becomes a `free` box of zeros.
#pragma once

#include "base/bytes.h"

namespace pxc::mp4 {

// Takes a whole `moov` or `moof` box. Sample entries get their original formats back.
void removeEncryptionBoxes(MutableBytes box);

}  // namespace pxc::mp4
