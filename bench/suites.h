#pragma once

#include "bench/run.h"
#include "engine/cipher.h"

namespace pxc::bench {

// Measures each cipher from device memory to device memory.
void measureCiphers(Run& run, const char* backend);
// Returns the rate from pageable host memory to pageable host memory, in GB/s.
double hostRate(const Run& run, pxc_engine* engine, const Cipher& cipher, uint64_t size);
// Measures host memory, mid-sized calls and batches. measureCiphers calls it.
void measureCallShapes(Run& run, pxc_engine* engine);
// Measures AES-128-ECB on cuda's scatter-gather variants: the paper's main ones, and any that is named.
void measureScatterVariants(Run& run);
// Runs only if named. Throws if the default variant leaks, or if the unsafe one does not.
void measureLeakage(Run& run);
// Runs only if named. Measures the authenticated ciphers at each message size, beside OpenSSL.
void measureSizes(Run& run);
// Measures AES-128-CTR on the non-default variants of gl.
void measureGlVariants(Run& run);
// Reproduces tables 1 to 3 of the CryptoGraphics paper, by its methods.
void measurePaperTables(Run& run);
// Measures the time from a sealed message in host memory to a finished image.
void measureFrames(Run& run);
// Measures desktop updates, rekeying and the sender. measureFrames calls it.
void measureDesktop(Run& run, pxc_engine* engine);
// Measures the time from the start of `play` to its first picture, with an empty shader cache.
void measureFirstStart(Run& run);
void measureVideo(Run& run);
// Call this after the other results of `frames`, since its CUDA context holds the GPU's clocks up.
void measureNvjpeg(Run& run);
// Runs only if named. Measures the decrypt command beside age, on a file of that size, or 512 MiB a core.
void measureAge(Run& run, uint64_t mebibytes);

}  // namespace pxc::bench
