// For the leakage benchmark: times the kernels' own AES and GHASH code in clock cycles, on a test key. A
// trial is one warp, alone on its multiprocessor, with a block for each lane.
#pragma once

#include <vector>

#include "cuda/variants.h"
#include "engine/cipher.h"

namespace pxc::cuda {

constexpr size_t kTrialSize = 32 * kAesBlockSize;

// Over all trials, of the cycles that a lookup took when a key byte was guessed.
struct GuessSums {
  unsigned long long cycles;
  unsigned long long squares;
  unsigned long long products;  // with the cycles that the real lookup took
};

struct Timings {
  Bytes output;
  std::vector<uint32_t> cycles;  // of each trial
};

struct LastRoundTimings : Timings {  // 16 counts a trial, by the byte of ciphertext that the lookup made
  std::vector<GuessSums> guesses;    // at 256 times the byte's place, plus the guess
};

struct TimedAes {
  const AesVariant& variant;
  ByteView key;             // of AES-128
  bool fourTables = false;  // lane tables have two or four
};

// All throw PXC_ERROR_UNSUPPORTED if the card has too little shared memory for the code.
Timings timeEncryption(const TimedAes& aes, ByteView trials);
LastRoundTimings timeLastRound(const TimedAes& aes, ByteView trials);

enum class GhashKind { LaneTables, WarpTables, Multiply };
// Each lane's output is its block times the factor.
Timings timeGhash(GhashKind kind, const Block& factor, ByteView trials);

}  // namespace pxc::cuda
