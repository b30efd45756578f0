// Moves blocks that are misaligned, or only partly a task's.
#pragma once

#include "cuda/messages.cuh"

namespace pxc::cuda {

// The bytes of one block that belong to a task, for blocks that cannot be moved whole.
struct RaggedBlock {
  int start;  // from the task's first byte; negative in a block that the task starts inside
  uint taskSize;

  PXC_DEVICE_FN bool has(int byte) const { return static_cast<uint>(start + byte) < taskSize; }

  template <typename ByteAt>
  PXC_DEVICE_FN uvec4 gather(ByteAt byteAt) const {
    uint words[4] = {};
    PXC_UNROLL
    for (int i = 0; i < 16; ++i) words[i / 4] |= has(i) ? uint{byteAt(start + i)} << (8 * (i % 4)) : 0;
    return {words[0], words[1], words[2], words[3]};
  }

  PXC_DEVICE_FN uvec4 load(const uint8_t* input) const {
    return gather([input](int at) { return input[at]; });
  }

  PXC_DEVICE_FN uvec4 mask() const {
    return gather([](int) { return uint8_t{0xff}; });
  }

  PXC_DEVICE_FN void store(uint8_t* output, uvec4 block) const {
    const uint words[4] = {block.x, block.y, block.z, block.w};
    PXC_UNROLL
    for (int i = 0; i < 16; ++i) {
      if (has(i)) output[start + i] = words[i / 4] >> (8 * (i % 4));
    }
  }
};

// Accesses blocks by index, in a run of bytes that starts on a block boundary.
struct Blocks {
  const uint8_t* input;
  uint8_t* output;

  PXC_DEVICE_FN static Blocks of(const Task& task) {
    return {globalAddress<const uint8_t>(task.inputHigh, task.inputLow),
            globalAddress<uint8_t>(task.outputHigh, task.outputLow)};
  }

  PXC_DEVICE_FN bool isAligned() const {
    return (reinterpret_cast<uintptr_t>(input) | reinterpret_cast<uintptr_t>(output)) % 16 == 0;
  }
  PXC_DEVICE_FN uvec4 loadAligned(uint index) const { return reinterpret_cast<const uvec4*>(input)[index]; }
  PXC_DEVICE_FN void storeAligned(uint index, uvec4 block) const {
    reinterpret_cast<uvec4*>(output)[index] = block;
  }

  // Loads the block's first `size` bytes.
  PXC_DEVICE_FN uvec4 load(uint index, uint size = 16) const {
    return isAligned() && size == 16 ? loadAligned(index) : RaggedBlock{0, size}.load(input + 16 * index);
  }
  PXC_DEVICE_FN void store(uint index, uvec4 block, uint size = 16) const {
    if (isAligned() && size == 16) return storeAligned(index, block);
    RaggedBlock{0, size}.store(output + 16 * index, block);
  }
};

}  // namespace pxc::cuda
