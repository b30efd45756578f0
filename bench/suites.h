#pragma once

#include "bench/run.h"

namespace pxc::bench {

// Each cipher from device memory to device memory.
void measureCiphers(Run& run, const char* backend);
// Host memory, and a batch of short messages. measureCiphers calls it.
void measureCallShapes(Run& run, pxc_engine* engine);
// AES-128-CTR on the variants of gl that are not its default.
void measureGlVariants(Run& run);
// Tables 1 to 3 of the CryptoGraphics paper, by its methods.
void measurePaperTables(Run& run);
// From a sealed message in host memory to a finished image.
void measureFrames(Run& run);

}  // namespace pxc::bench
