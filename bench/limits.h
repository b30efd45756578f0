// The baselines and upper limits that are printed beside the results.
#pragma once

#include "bench/run.h"

namespace pxc::bench {

// Each core makes an action of its own, and repeats it. Neither step may throw.
double callsPerSecondOnEveryCore(const std::function<std::function<void()>()>& makeAction);
// Measures OpenSSL on every core, each with 16 KiB that stays in its cache: the CPU's best case.
Result openSslRate(Run& run, const char* cipher);
// Measures CBC decryption in the same way. CBC is the only mode whose two directions differ in speed.
Result openSslCbcDecryptionRate(Run& run, const char* cipher);
// Measures copies between pinned host memory and the device.
Result busRate(Run& run, const char* backend, bool up);
// Measures the rate in each direction while both directions are busy.
Result cudaTwoWayRate(Run& run);

}  // namespace pxc::bench
