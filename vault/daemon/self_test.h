// Checks an engine against OpenSSL, with throwaway keys, before it serves any real one. The kernel is built
// by the user's compiler for the user's GPU, and a fault in either would give wrong results that look right.
#pragma once

#include "vault/engine/engine.h"

namespace pxc::vault {

// Nothing else may be using the engine. Throws PXC_ERROR_DEVICE. RSA is left out, since the engine checks
// each of its results.
void selfTest(VaultEngine& engine);

}  // namespace pxc::vault
