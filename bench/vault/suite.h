#pragma once

#include "bench/run.h"

namespace pxc::bench {

// Only if named: "vault" on the GPU, and "vault-software", which has smaller batches, on OpenSSL.
void measureVault(Run& run);

}  // namespace pxc::bench
