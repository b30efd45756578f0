#pragma once

#include "bench/run.h"

namespace pxc::bench {

// These suites run only if named: "shield" on the GPU, and "shield-software", which does less work, on
// OpenSSL.
void measureShield(Run& run);

}  // namespace pxc::bench
