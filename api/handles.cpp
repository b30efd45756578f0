#include "api/handles.h"

namespace pxc::api {
namespace {

thread_local ErrorMessage errorMessage{};

const pxc_buffer& bufferOf(const pxc_memory& memory) {
  return *reinterpret_cast<const pxc_buffer*>(memory.handle);  // NOLINT(performance-no-int-to-ptr)
}

void checkInBuffer(const Engine& engine, const pxc_memory& memory) {
  const pxc_buffer& buffer = bufferOf(memory);
  if (buffer.engine.get() != &engine) fail(PXC_ERROR_ARGUMENT, "the buffer belongs to another engine");
  if (memory.offset + memory.size > buffer.size) {
    fail(PXC_ERROR_ARGUMENT, "{} bytes at {} do not fit in a buffer of {}", memory.size, memory.offset,
         buffer.size);
  }
}

void checkCallerMemory(const Engine& engine, Memory memory, uint64_t size, Extent* known) {
  Backend& backend = *engine.backend;
  if (backend.memoryKind() != memory.kind)
    fail(PXC_ERROR_ARGUMENT, "a {} engine cannot use that kind of memory", backend.device().backend);
  if (known != nullptr && known->holds(memory.offset, size)) return;
  const Extent around = backend.checkReachable(memory, size);
  if (known != nullptr) *known = around;
}

}  // namespace

pxc_status recordFailure() noexcept { return describeCurrentException(errorMessage); }

Memory memoryOf(const pxc_memory& memory) {
  if (memory.size == 0) return Memory::host(nullptr);
  switch (rawValueOf(memory.kind)) {
    case PXC_MEMORY_HOST:
      return {MemoryKind::Host, 0, memory.handle + memory.offset};
    case PXC_MEMORY_BUFFER:
      return bufferOf(memory).object->memory() + memory.offset;
    case PXC_MEMORY_CUDA:
      return {MemoryKind::Cuda, 0, memory.handle + memory.offset};
    case PXC_MEMORY_VULKAN:
      return {MemoryKind::Vulkan, memory.handle, memory.offset};
    default:
      fail(PXC_ERROR_ARGUMENT, "there is no such kind of memory");
  }
}

Memory resolve(const Engine& engine, const pxc_memory& memory, Extent* known) {
  if (memory.size == 0) return memoryOf(memory);
  if (memory.handle == 0) fail(PXC_ERROR_ARGUMENT, "the memory is NULL");
  if (memory.size > INT64_MAX || memory.offset > INT64_MAX)
    fail(PXC_ERROR_ARGUMENT, "the memory's size or offset is out of range");
  const Memory resolved = memoryOf(memory);
  if (memory.kind == PXC_MEMORY_BUFFER) {
    checkInBuffer(engine, memory);
  } else if (memory.kind != PXC_MEMORY_HOST) {
    checkCallerMemory(engine, resolved, memory.size, known);
  }
  return resolved;
}

Transfer resolveTransfer(const Engine& engine, const pxc_memory& input, const pxc_memory& output,
                         uint64_t outputSize, bool allowInPlace, KnownExtents* known) {
  if (output.size < outputSize)
    fail(PXC_ERROR_ARGUMENT, "the output has {} bytes, and needs {}", output.size, outputSize);
  const Memory from = resolve(engine, input, known != nullptr ? &known->input : nullptr);
  const Memory to = resolve(engine, output, known != nullptr ? &known->output : nullptr);
  const bool meet =
      std::max(from.offset, to.offset) < std::min(from.offset + input.size, to.offset + outputSize);
  if (from.kind == to.kind && from.handle == to.handle && meet && !(allowInPlace && from == to)) {
    fail(PXC_ERROR_OVERLAP, "the input and the output overlap");
  }
  return {from, to};
}

void failPadding() {
  fail(PXC_ERROR_PADDING,
       "the padding is wrong: the key or IV is wrong, or the data was changed or never padded");
}

void failAuthentication() {
  fail(PXC_ERROR_AUTHENTICATION,
       "authentication failed: the key, IV or associated data is wrong, or the data was changed");
}

}  // namespace pxc::api

const char* pxc_error_message() { return pxc::api::errorMessage.data(); }
