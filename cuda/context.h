// What the CUDA runtime does not offer: the context that an engine was made in, and the extent of an
// allocation.
#pragma once

#include <cuda.h>

#include <optional>

#include "engine/backend.h"

namespace pxc::cuda {

// The calling thread's context if that is on the device, and otherwise the device's primary one.
CUcontext contextOn(int device);

// Makes a context current, on any thread, and leaves the thread's choice as it found it.
class ContextScope : public NonCopyable {
 public:
  explicit ContextScope(CUcontext context);
  ~ContextScope() override;
};

// Makes and frees a value with the context current. On a thread that has none, the runtime would start the
// first device's just to free it, and that takes memory.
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
  bool onHost;  // managed memory is neither
  bool onCard;
  bool writable;
  uint64_t deviceAddress;  // of the byte that was asked for
  int device;
};

// None if the current context's kernels cannot reach that byte.
std::optional<Allocation> allocationAt(uint64_t address);

}  // namespace pxc::cuda
