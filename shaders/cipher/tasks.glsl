// The tasks of one dispatch, and their bytes. vk/cipher/ciphers.cpp has the same push constants.

layout(push_constant) uniform Push {
  uint firstTask;
  uint taskCount;
  uint rounds;
  uint sectorSize;
};
layout(binding = 6) readonly buffer Tasks { Task tasks[]; };
layout(binding = 7) readonly buffer InputBlocks { uvec4 inputBlocks[]; };
layout(binding = 7) readonly buffer InputWords { uint inputWords[]; };
layout(binding = 8) writeonly buffer OutputBlocks { uvec4 outputBlocks[]; };
layout(binding = 8) buffer OutputWords { uint outputWords[]; };

#include "shaders/cipher/ragged_block.glsl"

// Loads the first `size` bytes of a block.
uvec4 loadBlock(uint address, uint size) {
  if (address % 16u == 0u && size == 16u) return inputBlocks[address / 16u];
  return loadRagged(address, Ragged(0, int(size)));
}

void storeBlock(uint address, uint size, uvec4 block) {
  if (address % 16u == 0u && size == 16u) {
    outputBlocks[address / 16u] = block;
  } else {
    storeRagged(address, Ragged(0, int(size)), block);
  }
}
