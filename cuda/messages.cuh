// What the task and bulk kernels share: a task's addresses and counter, its share of the hash, and launching.
#pragma once

#include <type_traits>

#include "cuda/kernels.h"
#include "cuda/lane_aes.cuh"

namespace pxc::cuda {

using namespace kernel;

#include "core/kernel/gf128.inc"

template <typename T>
PXC_DEVICE_FN T* globalAddress(uint high, uint low) {
  return static_cast<T*>(__cvta_global_to_generic(uint64_t{high} << 32 | low));
}

struct Counter {
  uvec4 block;

  PXC_DEVICE_FN uint low() const { return swapBytes(block.w); }
  PXC_DEVICE_FN uvec4 withLow(uint low) const { return {block.x, block.y, block.z, swapBytes(low)}; }
};

struct Messages : Records {
#include "core/kernel/gcm.inc"

  template <bool Gcm>
  PXC_DEVICE_FN Counter counterOf(uint message) {
    return {Gcm ? gcmCounter(message) : messages[message].counter};
  }

  // For a whole warp. Each lane gives its hash and the count of blocks after its last.
  PXC_DEVICE_FN void addToHash(uint message, uvec4 hash, uint blocksAfter) {
    hash = timesHashKeyPower(hash, messages[message].key, blocksAfter);
    for (uint distance = kLanes / 2; distance > 0; distance /= 2) {
      const auto other = [distance](uint word) { return __shfl_xor_sync(~0U, word, distance); };
      hash = hash ^ uvec4(other(hash.x), other(hash.y), other(hash.z), other(hash.w));
    }
    if (threadIdx.x % kLanes != 0) return;
    atomicXor(&outcomes[message].x, hash.x);
    atomicXor(&outcomes[message].y, hash.y);
    atomicXor(&outcomes[message].z, hash.z);
    atomicXor(&outcomes[message].w, hash.w);
  }
};

// Calls `action` with the count of rounds as a compile-time constant.
template <typename Action>
cudaError_t withRounds(uint32_t rounds, Action action) {
  if (rounds == 10) return action(std::integral_constant<int, 10>());
  if (rounds == 12) return action(std::integral_constant<int, 12>());
  return action(std::integral_constant<int, 14>());
}

struct Shape {
  uint blocks;
  uint threads;
  size_t sharedSize;
};

template <typename... Arguments>
cudaError_t start(void (*kernel)(Messages, Arguments...), const Launch& launch, Shape shape,
                  Arguments... arguments) {
  const cudaError_t status =
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shape.sharedSize);
  if (status != cudaSuccess) return status;
  kernel<<<shape.blocks, shape.threads, shape.sharedSize, launch.stream>>>(Messages{launch.records},
                                                                           arguments...);
  return cudaGetLastError();
}

}  // namespace pxc::cuda
