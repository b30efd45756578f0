// What the CUDA runtime does not offer: the context that an engine was made in, and the extent of an
// allocation.
#pragma once

#include <cuda.h>

#include <optional>

#include "engine/backend.h"

namespace pxc::cuda {

// The calling thread's context if that is on the device, and otherwise the device's primary one.
CUcontext contextOn(int device);

// Makes a context current, on any thread, and restores the thread's own context when destroyed.
class ContextScope : public NonCopyable {
 public:
  explicit ContextScope(CUcontext context);
  ~ContextScope() override;
};

// Constructs and destroys a value with the context current. On a thread that has none, the runtime would
// create the first device's context just to free the value, and that takes memory.
template <typename T>
class InContext : public NonCopyable {
 public:
  template <typename Argument>
  InContext(CUcontext context, const Argument& argument) : context_(context) {
    const ContextScope scope(context_);
    value_ = std::make_unique<T>(argument);
  }
  ~InContext() override {
    bestEffort([&] {
      const ContextScope scope(context_);
      value_.reset();
    });
  }
  T* operator->() const { return value_.get(); }

 private:
  CUcontext context_;
  std::unique_ptr<T> value_;
};

struct Allocation {
  Extent extent;
  bool onHost;  // managed memory is neither onHost nor onDevice
  bool onDevice;
  bool writable;
  uint64_t deviceAddress;  // of the byte that was asked for
  int device;
};

// Returns nullopt if the current context's kernels cannot access that byte.
std::optional<Allocation> allocationAt(uint64_t address);

}  // namespace pxc::cuda
