// For the leakage benchmark: times the kernels' own AES and GHASH code in clock cycles, on a test key. A
// trial is one warp, alone on its multiprocessor, with a block for each lane.
#pragma once

#include <vector>

#include "cuda/variants.h"
#include "engine/cipher.h"

namespace pxc::cuda {

constexpr size_t kTrialSize = 32 * kAesBlockSize;

// Sums, over all trials, of the cycles that a lookup took for one guess of a key byte.
struct GuessSums {
  unsigned long long cycles;
  unsigned long long squares;
  unsigned long long products;  // with the cycles that the real lookup took
};

struct Timings {
  Bytes output;
  std::vector<uint32_t> cycles;  // one for each trial
};

struct LastRoundTimings : Timings {  // 16 counts a trial, indexed by the ciphertext byte
  std::vector<GuessSums> guesses;    // indexed by 256 * byte position + guess
};

struct TimedAes {
  const AesVariant& variant;
  ByteView key;             // an AES-128 key
  bool fourTables = false;  // lane tables have two or four
};

// These throw PXC_ERROR_UNSUPPORTED if the GPU has too little shared memory for the code.
Timings timeEncryption(const TimedAes& aes, ByteView trials);
LastRoundTimings timeLastRound(const TimedAes& aes, ByteView trials);

enum class GhashKind { LaneTables, WarpTables, Multiply };
// Each lane's output is its block times the factor.
Timings timeGhash(GhashKind kind, const Block& factor, ByteView trials);

}  // namespace pxc::cuda
