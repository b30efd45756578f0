#pragma once

#include "bench/run.h"

namespace pxc::bench {

// Each cipher from device memory to device memory.
void measureCiphers(Run& run, const char* backend);
// From a sealed message in host memory to a finished image.
void measureFrames(Run& run);

}  // namespace pxc::bench
