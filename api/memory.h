// Checks and converts the caller's memory. It is all inline, because a batch does it for every message, and
// passing a Memory through the stack would cost more than the checks.
#pragma once

#include <algorithm>

#include "api/handles.h"

namespace pxc::api {

// The ranges that the driver last reported as accessible, so that a batch need not ask again for each
// message.
struct KnownExtents {
  Extent input;
  Extent output;
};

struct Transfer {
  Memory input;
  Memory output;
};

inline const pxc_buffer& bufferOf(const pxc_memory& memory) {
  return *reinterpret_cast<const pxc_buffer*>(memory.handle);  // NOLINT(performance-no-int-to-ptr)
}

// Converts memory that `resolve` has already checked.
[[gnu::always_inline]] inline Memory memoryOf(const pxc_memory& memory) {
  if (memory.size == 0) return Memory::host(nullptr);
  switch (rawValueOf(memory.kind)) {
    case PXC_MEMORY_HOST:
      return {MemoryKind::Host, 0, memory.handle + memory.offset};
    case PXC_MEMORY_BUFFER:
      return bufferOf(memory).memory + memory.offset;
    case PXC_MEMORY_CUDA:
      return {MemoryKind::Cuda, 0, memory.handle + memory.offset};
    case PXC_MEMORY_VULKAN:
      return {MemoryKind::Vulkan, memory.handle, memory.offset};
    default:
      fail(PXC_ERROR_ARGUMENT, "there is no such kind of memory");
  }
}

// Converts the caller's memory, after checking that the engine can use all of it.
[[gnu::always_inline]] inline Memory resolve(const Engine& engine, const pxc_memory& memory,
                                             Extent* known = nullptr) {
  if (memory.size == 0) return Memory::host(nullptr);
  if (memory.handle == 0) fail(PXC_ERROR_ARGUMENT, "the memory is NULL");
  if (memory.size > INT64_MAX || memory.offset > INT64_MAX)
    fail(PXC_ERROR_ARGUMENT, "the memory's size or offset is out of range");
  Memory resolved = memoryOf(memory);
  if (memory.kind == PXC_MEMORY_BUFFER) {
    const pxc_buffer& buffer = bufferOf(memory);
    if (buffer.engine.get() != &engine) fail(PXC_ERROR_ARGUMENT, "the buffer belongs to another engine");
    if (memory.offset + memory.size > buffer.size)
      fail(PXC_ERROR_ARGUMENT, "{} bytes at {} do not fit in a buffer of {}", memory.size, memory.offset,
           buffer.size);
  } else if (memory.kind != PXC_MEMORY_HOST) {
    Backend& backend = *engine.backend;
    if (backend.memoryKind() != resolved.kind)
      fail(PXC_ERROR_ARGUMENT, "a {} engine cannot use that kind of memory", backend.device().backend);
    if (known != nullptr && known->holds(resolved.offset, memory.size)) return resolved;
    const Extent around = backend.checkReachable(memoryOf(memory), memory.size);
    if (known != nullptr) *known = around;
  }
  return resolved;
}

// Resolves both sides, and checks that the output has room for `outputSize` bytes that do not overlap the
// input.
[[gnu::always_inline]] inline Transfer resolveTransfer(const Engine& engine, const pxc_memory& input,
                                                       const pxc_memory& output, uint64_t outputSize,
                                                       bool allowInPlace, KnownExtents* known = nullptr) {
  if (output.size < outputSize)
    fail(PXC_ERROR_ARGUMENT, "the output has {} bytes, and needs {}", output.size, outputSize);
  Memory from = resolve(engine, input, known != nullptr ? &known->input : nullptr);
  Memory to = resolve(engine, output, known != nullptr ? &known->output : nullptr);
  const bool meet =
      std::max(from.offset, to.offset) < std::min(from.offset + input.size, to.offset + outputSize);
  if (from.kind == to.kind && from.handle == to.handle && meet && !(allowInPlace && from == to))
    fail(PXC_ERROR_OVERLAP, "the input and the output overlap");
  return {from, to};
}

}  // namespace pxc::api
