// Times the AES and GHASH classes that the cipher kernels use.
//
// Layout: a block is one warp, and there are no more blocks than multiprocessors. Trial data bypasses the L1
// cache, so that it does not evict the tables.
#include <algorithm>

#include "bench/cuda/stopwatch_kernels.h"
#include "cuda/ghash.cuh"
#include "cuda/scatter_aes.cuh"

namespace pxc::cuda {
namespace {

constexpr uint kRounds = 10;

PXC_DEVICE_FN uvec4 loadUncached(const uvec4* from) {
  const uint4 words = __ldcg(reinterpret_cast<const uint4*>(from));
  return {words.x, words.y, words.z, words.w};
}

PXC_DEVICE_FN uint byteOf(uvec4 block, uint place) {
  const uint word = place < 4 ? block.x : place < 8 ? block.y : place < 12 ? block.z : block.w;
  return word >> (8 * (place % 4)) & 0xff;
}

PXC_DEVICE_FN uint folded(uint word) { return word; }
PXC_DEVICE_FN uint folded(uvec4 block) { return block.x ^ block.y ^ block.z ^ block.w; }

// Replaces the value with `action` of it, and returns the cycles taken. The action cannot start before the
// first clock reading, because its input depends on that reading. Each reading follows a store, which waits
// for the value.
template <typename Value, typename Action>
PXC_DEVICE_FN uint cyclesOf(Value& value, uint zero, volatile uint* sink, Action action) {
  *sink = folded(value);
  __syncwarp();
  const uint start = clock();
  value = action(value ^ Value(start & zero));
  *sink = folded(value);
  return static_cast<uint>(clock()) - start;
}

template <int TableCount>
struct LaneSubject {
  static constexpr uint kSharedSize = LaneAes<TableCount>::kSharedSize;
  LaneAes<TableCount> aes;
  RoundKeys<kRounds> keys;

  PXC_DEVICE_FN LaneSubject(uint8_t* shared, ScatterForm /*form*/, const KeyRecord& key)
      : aes(shared), keys(key) {}
  PXC_DEVICE_FN uvec4 encrypt(uvec4 block) const { return aes.encrypt(block, keys); }
  PXC_DEVICE_FN uvec4 beforeLastRound(uvec4 block) const {
    return aes.middleRounds(aes.firstTwoRounds(block, keys), keys);
  }
  PXC_DEVICE_FN uint lastRoundLookUp(uint index, uint /*row*/) const { return aes.lastRoundLookUp(index); }
};

template <typename Aes>
struct ScatterSubject {
  static constexpr uint kSharedSize = Aes::kSharedSize;
  Aes aes;
  Lookup last;
  const uvec4* schedule;

  PXC_DEVICE_FN ScatterSubject(uint8_t* shared, ScatterForm form, const KeyRecord& key)
      : aes(shared, form, false), last(form.last), schedule(key.roundKeys) {}
  PXC_DEVICE_FN uvec4 encrypt(uvec4 block) const { return aes.transform(block, schedule, kRounds); }
  PXC_DEVICE_FN uvec4 beforeLastRound(uvec4 block) const {
    return aes.beforeLastRound(block, schedule, kRounds);
  }
  PXC_DEVICE_FN uint lastRoundLookUp(uint index, uint row) const {
    return aes.lastRoundLookUp(last, index, row);
  }
};

PXC_DEVICE_FN volatile uint* sinkOf(const Trials& trials, uint8_t* afterTables) {
  return (trials.spareSink != nullptr ? trials.spareSink : reinterpret_cast<uint*>(afterTables)) +
         threadIdx.x;
}

// The warp's first trial runs twice, so that the recorded run finds the code in the instruction cache.
template <typename Action>
PXC_DEVICE_FN void forEachTrial(const Trials& trials, Action action) {
  PXC_ROLLED
  for (uint iteration = 0, trial = blockIdx.x; trial < trials.count;
       trial = blockIdx.x + iteration++ * gridDim.x)
    action(trial, loadUncached(&trials.input[trial * kLanes + threadIdx.x]));
}

template <typename Action>
PXC_DEVICE_FN void timeWhole(const Trials& trials, volatile uint* sink, Action action) {
  forEachTrial(trials, [&](uint trial, uvec4 block) {
    const uint cycles = cyclesOf(block, trials.zero, sink, action);
    __stcg(&trials.cycles[trial], cycles);
    __stcg(reinterpret_cast<uint4*>(&trials.output[trial * kLanes + threadIdx.x]),
           uint4{block.x, block.y, block.z, block.w});
  });
}

template <typename Subject>
PXC_DEVICE_FN void timeRealLookups(const Trials& trials, volatile uint* sink, const Subject& subject) {
  const uvec4 lastKey = trials.key->roundKeys[kRounds];
  forEachTrial(trials, [&](uint trial, uvec4 block) {
    const uvec4 state = subject.beforeLastRound(block);
    auto* ciphertext = reinterpret_cast<uint8_t*>(&trials.output[trial * kLanes + threadIdx.x]);
    uvec4 made(0);
    uint ownCycles = 0;
    PXC_ROLLED
    for (uint place = 0; place < 16; ++place) {
      uint byte = byteOf(state, 5 * place % 16);  // ShiftRows
      const uint cycles = cyclesOf(byte, trials.zero, sink,
                                   [&](uint index) { return subject.lastRoundLookUp(index, place % 4); });
      if (place == threadIdx.x) ownCycles = cycles;
      made = uvec4(__funnelshift_r(made.x, made.y, 8), __funnelshift_r(made.y, made.z, 8),
                   __funnelshift_r(made.z, made.w, 8), __funnelshift_r(made.w, byte, 8));
    }
    made = made ^ lastKey;
    __stcg(reinterpret_cast<uint4*>(ciphertext), uint4{made.x, made.y, made.z, made.w});
    if (threadIdx.x < 16) __stcg(&trials.cycles[16 * trial + threadIdx.x], ownCycles);
  });
}

// A block takes one byte of the key and a share of the trials. Each lane keeps the sums for one guess in 32.
template <typename Subject>
PXC_DEVICE_FN void timeGuessedLookups(const Trials& trials, volatile uint* sink, const Subject& subject) {
  const uint place = blockIdx.x % 16;
  PXC_ROLLED
  for (uint group = 0; group < 256; group += kLanes) {
    GuessSums sums{};
    PXC_ROLLED
    for (uint trial = blockIdx.x / 16; trial < trials.count; trial += gridDim.x / 16) {
      const uint ciphertext = byteOf(loadUncached(&trials.output[trial * kLanes + threadIdx.x]), place);
      const uint real = __ldcg(&trials.cycles[16 * trial + place]);
      unsigned long long own = 0;
      PXC_ROLLED
      for (uint guess = 0; guess < kLanes; ++guess) {
        uint byte = kScatterTables<8, true>.sbox[ciphertext ^ (group + guess)];
        const uint cycles = cyclesOf(byte, trials.zero, sink,
                                     [&](uint index) { return subject.lastRoundLookUp(index, place % 4); });
        if (guess == threadIdx.x) own = cycles;
      }
      sums = {sums.cycles + own, sums.squares + own * own, sums.products + own * real};
    }
    GuessSums& total = trials.guesses[256 * place + group + threadIdx.x];
    atomicAdd(&total.cycles, sums.cycles);
    atomicAdd(&total.squares, sums.squares);
    atomicAdd(&total.products, sums.products);
  }
}

template <typename Subject>
__global__ __launch_bounds__(kLanes) void probeAes(Trials trials, AesProbe probe, ScatterForm form) {
  extern __shared__ __align__(256) uint8_t shared[];
  const Subject subject(shared, form, *trials.key);
  volatile uint* sink = sinkOf(trials, shared + Subject::kSharedSize);
  __syncthreads();
  if (probe == AesProbe::Encryption)
    timeWhole(trials, sink, [&](uvec4 block) { return subject.encrypt(block); });
  if (probe == AesProbe::LastRound) timeRealLookups(trials, sink, subject);
  if (probe == AesProbe::Guesses) timeGuessedLookups(trials, sink, subject);
}

template <typename Ghash>
__global__ __launch_bounds__(kLanes) void probeGhash(Trials trials) {
  extern __shared__ __align__(256) uint8_t shared[];
  const Ghash empty(shared, swapWords(trials.key->powers[0]));
  volatile uint* sink = sinkOf(trials, shared + Ghash::kSharedSize);
  __syncthreads();
  timeWhole(trials, sink, [&](uvec4 block) {
    Ghash ghash = empty;
    ghash.add(block);
    ghash.add(uvec4(0));
    return swapWords(ghash.hash());
  });
}

template <typename... Arguments>
cudaError_t startProbe(void (*kernel)(Trials, Arguments...), const GpuConfig& gpu, uint blocks,
                       size_t tablesSize, Trials trials, Arguments... arguments) {
  if (tablesSize > gpu.sharedMemory) return cudaErrorNotSupported;
  const size_t withSink = tablesSize + kLanes * sizeof(uint);
  if (withSink <= gpu.sharedMemory) trials.spareSink = nullptr;
  return startKernel(kernel, {blocks, kLanes, std::min(withSink, gpu.sharedMemory)}, nullptr, trials,
                     arguments...);
}

}  // namespace

cudaError_t launchAesProbe(AesProbe probe, const TimedAes& aes, const Trials& trials, const GpuConfig& gpu) {
  const uint blocks =
      probe == AesProbe::Guesses ? std::max(1U, gpu.multiprocessors / 16) * 16 : gpu.multiprocessors;
  const ScatterForm form = aes.variant.scatter.value_or(ScatterForm{});
  const auto run = [&]<typename Subject>(std::type_identity<Subject>) {
    return startProbe(probeAes<Subject>, gpu, blocks, Subject::kSharedSize, trials, probe, form);
  };
  if (!aes.variant.scatter)
    return aes.fourTables ? run(std::type_identity<LaneSubject<4>>())
                          : run(std::type_identity<LaneSubject<2>>());
  return withScatterAes(form, [&]<typename Aes>(std::type_identity<Aes>) {
    return run(std::type_identity<ScatterSubject<Aes>>());
  });
}

cudaError_t launchGhashProbe(GhashKind kind, const Trials& trials, const GpuConfig& gpu) {
  if (kind == GhashKind::LaneTables)
    return startProbe(probeGhash<LaneGhash>, gpu, gpu.multiprocessors, LaneGhash::kSharedSize, trials);
  if (kind == GhashKind::WarpTables)
    return startProbe(probeGhash<WarpGhash>, gpu, gpu.multiprocessors, WarpGhash::kSharedSize, trials);
  return startProbe(probeGhash<MultipliedGhash>, gpu, gpu.multiprocessors, 0, trials);
}

}  // namespace pxc::cuda
