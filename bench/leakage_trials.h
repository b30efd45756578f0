// The experiments of the leakage suite. Each draws a fresh key and inputs, and checks the timed code's
// output.
#pragma once

#include <bitset>

#include "api/owners.h"
#include "bench/cuda/stopwatch.h"

namespace pxc::bench {

struct Recovery {
  std::bitset<kAesBlockSize> rightBytes;  // of the last round key
  double cyclesEach;                      // the mean of a timed lookup
};

// The correlation attack of the scatter-gather paper's section 5.1.
Recovery attackLastRound(const cuda::AesVariant& variant);

// These return |t| between trials with one fixed block in every lane and trials with random blocks, in random
// order.
double encryptionT(const cuda::AesVariant& variant, bool fourTables);
double ghashT(cuda::GhashKind kind);
// Returns |t| for whole calls of the public API, timed by the host's clock. The key and the IV are fixed when
// the text is fixed, and random otherwise.
double callT(pxc_engine* engine, const Cipher& cipher, Direction direction);
// Likewise for GCM on messages that are long enough for Vulkan to hash by its table. Shortening the
// fixed text makes a leak, as a control.
double longHashT(pxc_engine* engine, uint64_t zerosShorterBy);

}  // namespace pxc::bench
