// Cuts a read or a write into steps, each of which one thread moves between the file and the backend.
#pragma once

#include "age/payload.h"
#include "engine/chunk_slot.h"

namespace pxc::age {

static_assert(kChunkSize == kStreamChunkSize && kChunkTagSize == kMaxTagSize);

// Loading 8 GiB into an H200, in GB/s for 16, 32 and 64: 15, 28, 41. Each step costs CUDA calls, which
// threads make in turn.
constexpr uint64_t kChunksPerStep = 64;

struct Step {
  uint64_t firstChunk;
  uint64_t chunkCount;
  std::vector<PlainRange> ranges{};  // those whose extents meet it

  ChunkRun runOf(const Key& key, uint64_t plaintextSize) const;
};

// Returns steps, in order, over just the chunks that the ranges touch. No range may be empty.
std::vector<Step> stepsOver(std::span<const PlainRange> ranges);

// Visits the part of each row that is in the run, with its offset in the run's plaintext.
void forEachRow(const ChunkRun& run,
                const std::function<void(uint64_t offset, Memory memory, uint64_t size)>& visit);

}  // namespace pxc::age
