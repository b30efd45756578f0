// STREAM's chunks of ChaCha20-Poly1305, between a buffer of ciphertext and any ranges of plaintext.
//
// Layout: a block takes a chunk, and each thread holds 128 consecutive bytes of it in registers, so that the
// tag is checked before any plaintext is written. Plaintext passes through a window of shared memory for each
// warp, which absorbs the ranges' alignment. Bound: PCIe, which brings the ciphertext. Timing: no branch or
// address depends on a secret.
#include "cuda/ragged_block.cuh"

namespace pxc::cuda {
namespace {

constexpr uint kChunkSize = ChunkTask::kChunkSize;
constexpr uint kThreadBlocks = 8;
constexpr uint kThreads = kChunkSize / 16 / kThreadBlocks;
constexpr uint kWarps = kThreads / kLanes;
// A window holds half of its warp's bytes, so that the kernel fits in any GPU's shared memory.
constexpr uint kWindowLanes = kLanes / 2;
constexpr uint kWindowBlocks = kWindowLanes * kThreadBlocks;

using Residue = Messages::Residue;
using Text = uvec4[kThreadBlocks];

template <bool Opening, typename Unit>
PXC_DEVICE_FN void copyByWarp(uint8_t* window, uint8_t* memory, uint size) {
  auto* to = reinterpret_cast<Unit*>(Opening ? memory : window);
  const auto* from = reinterpret_cast<const Unit*>(Opening ? window : memory);
#pragma unroll 8
  for (uint i = threadIdx.x % kLanes; i < size / sizeof(Unit); i += kLanes) to[i] = from[i];
}

// Copies between a window, which holds the plaintext from `start` to `end`, and each row that meets it.
template <bool Opening>
PXC_DEVICE_FN void copyRows(const ChunkTask& task, uint8_t* window, uint64_t start, uint64_t end) {
  PXC_ROLLED
  for (uint i = 0; i < task.rangeCount; ++i) {
    const ChunkTask::Range& range = task.ranges[i];
    if (range.end <= start) continue;
    uint64_t row = start > range.offset ? (start - range.offset) / range.rowStride : 0;
    PXC_ROLLED
    for (uint64_t at = range.offset + row * range.rowStride; at < min(end, range.end);
         at += range.rowStride, ++row) {
      const uint64_t first = max(at, start);
      const uint64_t last = min(at + range.rowSize, end);
      if (first >= last) continue;
      uint8_t* memory = range.memory + row * range.rowSize + (first - at);
      if ((first | last | reinterpret_cast<uintptr_t>(memory)) % 16 == 0) {
        copyByWarp<Opening, uvec4>(window + (first - start), memory, last - first);
      } else {
        copyByWarp<Opening, uint8_t>(window + (first - start), memory, last - first);
      }
    }
  }
}

class Chunk {
 public:
  PXC_DEVICE_FN explicit Chunk(const ChunkTask& task)
      : task_(task),
        records_{{task.keys}},
        size_(min(task.size - blockIdx.x * kChunkSize, kChunkSize)),
        sealed_(task.sealed + blockIdx.x * (kChunkSize + 16)) {}

  PXC_DEVICE_FN void open() {
    __shared__ bool isAuthentic;
    const auto start = startState();
    Text text;
    PXC_UNROLL
    for (uint i = 0; i < kThreadBlocks; ++i) text[i] = has(i) ? within(i, sealedBlock(i)) : uvec4(0);
    const uvec4 tag = tagOf(start, text);
    if (threadIdx.x == 0) {
      const uvec4 difference = tag ^ RaggedBlock { 0, 16 }.load(sealed_ + size_);
      isAuthentic = (difference.x | difference.y | difference.z | difference.w) == 0;
      if (!isAuthentic) task_.failures[blockIdx.x] = 1;
      if (!isAuthentic && task_.verdict != nullptr) *task_.verdict = 1;
    }
    __syncthreads();
    crypt(start, text);
    PXC_UNROLL
    for (uvec4& block : text) block = isAuthentic ? block : uvec4(0);
    exchange<true>(text);
  }

  PXC_DEVICE_FN void seal() {
    const auto start = startState();
    Text text = {};
    exchange<false>(text);
    crypt(start, text);
    PXC_UNROLL
    for (uint i = 0; i < kThreadBlocks; ++i) {
      text[i] = within(i, text[i]);
      if (has(i)) sealedBlock(i) = text[i];
    }
    // Its barrier puts the tag after a ragged last block, which it overlaps.
    const uvec4 tag = tagOf(start, text);
    if (threadIdx.x == 0) RaggedBlock{0, 16}.store(sealed_ + size_, tag);
  }

 private:
  PXC_DEVICE_FN static uint indexOf(uint block) { return threadIdx.x * kThreadBlocks + block; }
  PXC_DEVICE_FN bool has(uint block) const { return 16 * indexOf(block) < size_; }
  PXC_DEVICE_FN uvec4& sealedBlock(uint block) const {
    return reinterpret_cast<uvec4*>(sealed_)[indexOf(block)];
  }

  // Zeroes the bytes that are past the chunk's end.
  PXC_DEVICE_FN uvec4 within(uint block, uvec4 bytes) const {
    const int at = 16 * indexOf(block);
    return at + 16 <= size_ ? bytes : bytes & RaggedBlock{at, size_}.mask();
  }

  // The nonce is the chunk's number in 11 big-endian bytes, and then the flag.
  PXC_DEVICE_FN Messages::ChaChaState startState() {
    const uint64_t number = task_.firstChunk + blockIdx.x;
    const uint isLast = task_.endsFile && blockIdx.x == gridDim.x - 1 ? 1 : 0;
    return records_.chaChaStart(
        task_.key, {0, swapBytes(number >> 56), swapBytes(number >> 24), swapBytes(number << 8 | isLast)});
  }

  PXC_DEVICE_FN void crypt(Messages::ChaChaState start, Text& text) {
    PXC_UNROLL
    for (uint i = 0; i < kThreadBlocks; i += 4) {
      const auto keystream = records_.chaChaBlock(start, 1 + indexOf(i) / 4);
      text[i] = text[i] ^ keystream.a;
      text[i + 1] = text[i + 1] ^ keystream.b;
      text[i + 2] = text[i + 2] ^ keystream.c;
      text[i + 3] = text[i + 3] ^ keystream.d;
    }
  }

  // The whole block must call this. Only thread 0 gets the tag.
  PXC_DEVICE_FN uvec4 tagOf(Messages::ChaChaState start, const Text& ciphertext) {
    __shared__ Residue partials[kWarps];
    const auto polyKey = records_.chaChaBlock(start, 0);
    const Residue multiplier = records_.multiplierOf(polyKey);
    Residue hash = records_.residueOf(uvec4(0), 0);
    PXC_UNROLL
    for (uint i = 0; i < kThreadBlocks; ++i) {
      if (has(i))
        hash = records_.residueProduct(records_.residueSum(hash, records_.residueOf(ciphertext[i], 1)),
                                       multiplier);
    }
    // The block of lengths follows all the others.
    const uint blocks = (size_ + 15) / 16;
    hash = records_.warpSum(
        records_.timesPower(hash, multiplier, blocks - min(blocks, indexOf(kThreadBlocks)) + 1));
    if (threadIdx.x % kLanes == 0) partials[threadIdx.x / kLanes] = hash;
    __syncthreads();
    if (threadIdx.x != 0) return uvec4(0);
    hash = records_.residueProduct(records_.residueOf({0, 0, size_, 0}, 1), multiplier);
    for (Residue& partial : partials) {
      hash = records_.residueSum(hash, partial);
      partial = {};
    }
    return records_.polyTag(hash, polyKey.b);
  }

  // Scatters the threads' plaintext to the ranges, or gathers it from them.
  template <bool Opening>
  PXC_DEVICE_FN void exchange(Text& text) const {
    __shared__ uvec4 windows[kWarps][kWindowBlocks];
    uvec4* window = windows[threadIdx.x / kLanes];
    uvec4* own = window + threadIdx.x % kWindowLanes * kThreadBlocks;
    const uint64_t chunkStart = (task_.firstChunk + blockIdx.x) * kChunkSize;
    PXC_ROLLED
    for (uint half = 0; half < 2; ++half) {
      const uint number = threadIdx.x / kLanes * 2 + half;
      const bool isOwn = threadIdx.x / kWindowLanes == number;
      const uint64_t start = chunkStart + number * sizeof windows[0];
      PXC_UNROLL
      for (uint i = 0; i < kThreadBlocks; ++i) {
        if (Opening && isOwn) own[i] = text[i];
      }
      __syncwarp();
      copyRows<Opening>(task_, reinterpret_cast<uint8_t*>(window), start,
                        min(start + sizeof windows[0], chunkStart + size_));
      __syncwarp();
      PXC_UNROLL
      for (uint i = 0; i < kThreadBlocks; ++i) {
        if (!Opening && isOwn) text[i] = own[i];
        if (isOwn) own[i] = uvec4(0);
      }
      __syncwarp();
    }
  }

  const ChunkTask& task_;
  Messages records_;
  uint size_;
  uint8_t* sealed_;
};

__global__ __launch_bounds__(kThreads) void openChunks(const __grid_constant__ ChunkTask task) {
  Chunk(task).open();
}
__global__ __launch_bounds__(kThreads) void sealChunks(const __grid_constant__ ChunkTask task) {
  Chunk(task).seal();
}

}  // namespace

cudaError_t launchChunks(const ChunkTask& task, uint32_t chunkCount, bool opening, cudaStream_t stream) {
  return startKernel(opening ? openChunks : sealChunks, {chunkCount, kThreads, 0}, stream, task);
}

}  // namespace pxc::cuda
