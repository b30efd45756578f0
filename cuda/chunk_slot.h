#pragma once

#include "cuda/context.h"
#include "cuda/queue.h"
#include "engine/chunk_slot.h"
#include "engine/compute_backend.h"

namespace pxc::cuda {

// The queue and the keys must outlive the slot.
std::unique_ptr<ChunkSlot> createChunkSlot(CUcontext context, const InContext<Queue>& queue, SlotTable& keys,
                                           uint64_t chunkCount);

}  // namespace pxc::cuda
