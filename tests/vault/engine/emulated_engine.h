// The resident kernel's operations on one emulated warp. It is not thread-safe.
#pragma once

#include "base/bytes.h"
#include "vault/engine/engine.h"

namespace pxc::test {

std::unique_ptr<VaultEngine> startEmulatedEngine(const VaultKeys& keys, ByteView seed);

}  // namespace pxc::test
