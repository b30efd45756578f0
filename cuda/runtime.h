// Owning types and error checks for the CUDA runtime.
#pragma once

#include <cuda_runtime_api.h>

#include "base/secret.h"
#include "engine/backend.h"

namespace pxc::cuda {

inline void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // clears the error, so that it is not reported again
  fail(status == cudaErrorMemoryAllocation ? PXC_ERROR_OUT_OF_MEMORY : PXC_ERROR_DEVICE,
       "CUDA could not {}: {}{}", action, cudaGetErrorString(status),
       status == cudaErrorNoKernelImageForDevice ? "; this build is for another GPU, so build on this "
                                                   "machine or add its GPU to PIXELCRYPT_CUDA_ARCHITECTURES"
                                                 : "");
}

// Throws PXC_ERROR_UNAVAILABLE, with the reason, if there is no device.
inline int countDevices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    fail(PXC_ERROR_UNAVAILABLE, "there is no NVIDIA driver for CUDA {} or later", CUDART_VERSION / 1000);
  }
  if (status != cudaSuccess) fail(PXC_ERROR_UNAVAILABLE, "{}", cudaGetErrorString(status));
  return count;
}

using Stream = Owned<CUstream_st, cudaStreamDestroy>;
using Event = Owned<CUevent_st, cudaEventDestroy>;

inline Stream makeStream(unsigned flags = cudaStreamDefault) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, flags), "start on the device");
  return Stream(stream);
}

// The event orders work, and cannot time it.
inline Event makeEvent(unsigned flags = cudaEventDefault) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags | cudaEventDisableTiming), "make an event");
  return Event(event);
}

class DeviceBuffer : public Buffer {
 public:
  explicit DeviceBuffer(uint64_t size) : size_(size) {
    void* pointer = nullptr;
    check(cudaMalloc(&pointer, size), "allocate device memory");
    pointer_.reset(pointer);
  }
  Memory memory() const override {
    return {MemoryKind::Cuda, 0, reinterpret_cast<uintptr_t>(pointer_.get())};
  }
  uint64_t size() const { return size_; }

 private:
  Owned<void, cudaFree> pointer_;
  uint64_t size_;
};

class PinnedBuffer {
 public:
  explicit PinnedBuffer(uint64_t size) : size_(size) {
    void* pointer = nullptr;
    check(cudaHostAlloc(&pointer, size, cudaHostAllocMapped), "pin host memory");
    pointer_.reset(pointer);
    excludeFromDumps(staging().host);
  }
  // With unified addressing, the buffer has the same address on the device.
  Staging staging() const {
    return {{static_cast<uint8_t*>(pointer_.get()), size_},
            {MemoryKind::Cuda, 0, reinterpret_cast<uintptr_t>(pointer_.get())}};
  }

 private:
  Owned<void, cudaFreeHost> pointer_;
  uint64_t size_;
};

template <typename T>
T* pointerTo(Memory memory) {
  return reinterpret_cast<T*>(memory.pointer());
}

}  // namespace pxc::cuda
