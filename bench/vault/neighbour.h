// What a vault that shares the GPU costs another program on it.
#pragma once

#include "bench/run.h"

namespace pxc::bench {

void measureNeighbour(Run& run);

}  // namespace pxc::bench
