// What the CUDA runtime does not offer: the context that an engine was made in, and the extent of an
// allocation.
#pragma once

#include <cuda.h>

#include <optional>

#include "core/backend.h"

namespace pxc::cuda {

// The calling thread's context if that is on the device, and otherwise the device's primary one.
CUcontext contextOn(int device);

// Makes a context current, on any thread, and leaves the thread's choice as it found it.
class ContextScope : public Pinned {
 public:
  explicit ContextScope(CUcontext context);
  ~ContextScope() override;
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
