// What the cipher kernels share: a task's addresses and counter, its partial hash, and launching.
#pragma once

#include <type_traits>

#include "cuda/field.cuh"
#include "cuda/kernels.h"
#include "cuda/lane_aes.cuh"

namespace pxc::cuda {

template <typename T>
PXC_DEVICE_FN T* globalAddress(uint high, uint low) {
  return static_cast<T*>(__cvta_global_to_generic(uint64_t{high} << 32 | low));
}

// The whole warp must call this. Each lane gets the block of the lane that it names.
PXC_DEVICE_FN uvec4 fromLane(uvec4 block, uint lane) {
  const auto word = [lane](uint own) { return __shfl_sync(~0U, own, lane); };
  return {word(block.x), word(block.y), word(block.z), word(block.w)};
}

// The shuffle shows the compiler that the whole warp has one value. It then keeps addresses and keys in
// uniform registers, which saves an addition for each lookup.
PXC_DEVICE_FN uint warpInBlock() { return __shfl_sync(~0U, threadIdx.x / kLanes, 0); }
// Neighbouring tasks go to different multiprocessors, so that a few still spread over the device.
PXC_DEVICE_FN uint firstTaskOfWarp(uint warp = threadIdx.x / kLanes) { return warp * gridDim.x + blockIdx.x; }
PXC_DEVICE_FN uint warpsInGrid() { return blockDim.x / kLanes * gridDim.x; }

struct Counter {
  uvec4 block;

  PXC_DEVICE_FN uint low() const { return swapBytes(block.w); }
  PXC_DEVICE_FN uvec4 withLow(uint low) const { return {block.x, block.y, block.z, swapBytes(low)}; }
};

struct Messages : Records {
#include "engine/kernels/block_modes.inc"
#include "engine/kernels/chacha.inc"
#include "engine/kernels/gcm.inc"
#include "engine/kernels/poly1305.inc"

  template <bool Gcm>
  PXC_DEVICE_FN Counter counterOf(uint message) {
    return {Gcm ? gcmCounter(message) : messages[message].counter};
  }

  // The whole warp must call this, and every lane gets the sum.
  PXC_DEVICE_FN Residue warpSum(Residue value) {
    value = carried(value);
    for (uint distance = kLanes / 2; distance > 0; distance /= 2) {
      PXC_UNROLL
      for (uint& limb : value.limb) limb += __shfl_xor_sync(~0U, limb, distance);
    }
    return carried(value);
  }

  // The whole warp must call this. Each lane passes its hash and the number of blocks after its last.
  PXC_DEVICE_FN void addToHash(uint message, uvec4 hash, uint blocksAfter) {
    hash = timesHashKeyPower(hash, messages[message].key, blocksAfter);
    for (uint distance = kLanes / 2; distance > 0; distance /= 2)
      hash = hash ^ fromLane(hash, threadIdx.x ^ distance);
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
  bool highPriority = false;  // goes ahead of the blocks that other streams have waiting
};

template <typename... Arguments>
cudaError_t startKernel(void (*kernel)(Arguments...), Shape shape, cudaStream_t stream,
                        Arguments... arguments) {
  const cudaError_t status =
      shape.sharedSize == 0
          ? cudaSuccess
          : cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shape.sharedSize);
  if (status != cudaSuccess) return status;
  cudaLaunchAttribute priority{cudaLaunchAttributePriority};
  if (shape.highPriority) cudaDeviceGetStreamPriorityRange(nullptr, &priority.val.priority);
  const cudaLaunchConfig_t launch{shape.blocks, shape.threads, shape.sharedSize,
                                  stream,       &priority,     shape.highPriority ? 1U : 0U};
  return cudaLaunchKernelEx(&launch, kernel, arguments...);
}

template <typename... Arguments>
cudaError_t start(void (*kernel)(Messages, Arguments...), const Launch& launch, Shape shape,
                  Arguments... arguments) {
  return startKernel(kernel, shape, launch.stream, Messages{launch.records}, arguments...);
}

}  // namespace pxc::cuda
