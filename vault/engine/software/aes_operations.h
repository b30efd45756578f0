// The software engine's operations with an AES key.
#pragma once

#include "base/bytes.h"
#include "vault/protocol/job.h"

namespace pxc::vault {

ItemStatus runCbc(ByteView key, bool encrypting, MutableBytes item);
ItemStatus runGcm(ByteView key, bool encrypting, MutableBytes item);
ItemStatus runKeyWrap(ByteView key, bool wrapping, MutableBytes item);

}  // namespace pxc::vault
