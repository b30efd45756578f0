#pragma once

#include "bench/run.h"
#include "engine/cipher.h"

namespace pxc::bench {

// Each cipher from device memory to device memory.
void measureCiphers(Run& run, const char* backend);
// From ordinary host memory to ordinary host memory, in GB/s.
double hostRate(const Run& run, pxc_engine* engine, const Cipher& cipher, uint64_t size);
// Host memory, and a batch of short messages. measureCiphers calls it.
void measureCallShapes(Run& run, pxc_engine* engine);
// AES-128-ECB on cuda's scatter-gather variants: the paper's chief ones, and any that is named.
void measureScatterVariants(Run& run);
// Only if named. Throws if the default variant leaks, or if the unsafe one does not.
void measureLeakage(Run& run);
// Only if named: the authenticated ciphers at each size of message, beside OpenSSL.
void measureSizes(Run& run);
// AES-128-CTR on the variants of gl that are not its default.
void measureGlVariants(Run& run);
// Tables 1 to 3 of the CryptoGraphics paper, by its methods.
void measurePaperTables(Run& run);
// From a sealed message in host memory to a finished image.
void measureFrames(Run& run);
// Updates, keying and the sender. measureFrames calls it.
void measureDesktop(Run& run, pxc_engine* engine);
void measureVideo(Run& run);

}  // namespace pxc::bench
