#pragma once

#include "bench/run.h"

namespace pxc::bench {

// These suites run only if they are named: "vault" on the GPU, and "vault-software", which has smaller
// batches, on OpenSSL.
void measureVault(Run& run);

}  // namespace pxc::bench
