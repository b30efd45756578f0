// The baselines and limits that results stand beside.
#pragma once

#include "bench/run.h"

namespace pxc::bench {

// Every core, each on 16 KiB that stays in its cache: the processor's best case.
Result openSslRate(Run& run, const char* cipher);
// Likewise. Of the modes, only CBC decrypts at another rate than it encrypts.
Result openSslCbcDecryptionRate(Run& run, const char* cipher);
// Between pinned host memory and the device.
Result busRate(Run& run, const char* backend, bool up);
// Each way, with both ways busy.
Result cudaTwoWayRate(Run& run);

}  // namespace pxc::bench
