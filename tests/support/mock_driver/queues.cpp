// The video queue, which hands llvmpipe's one queue whatever the mock does not do itself.
#include "tests/support/mock_driver/layer.h"

namespace pxc::test::mock {
namespace {

struct VideoQueue {
  void* dispatch;
  VkQueue real;
};

struct Recording {
  bool isForVideo;
  std::vector<std::function<void()>> deferred{};
};

struct QueueState {
  std::map<VkDevice, VideoQueue> videoQueues;
  std::map<VkCommandPool, uint32_t> families;
  std::map<VkCommandBuffer, Recording> recordings;
};

QueueState& queueState = *new QueueState;  // NOLINT(cert-err58-cpp)

void getQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue* queue) {
  const auto lock = lockMock();
  PXC_NEXT(vkGetDeviceQueue, device)(device, 0, index, queue);
  if (family == kVideoFamily)
    *queue = reinterpret_cast<VkQueue>(&(queueState.videoQueues[device] = {dispatchOf(device), *queue}));
}

VkQueue realQueue(VkQueue queue) {
  const auto lock = lockMock();
  for (auto& [device, video] : queueState.videoQueues) {
    if (reinterpret_cast<VkQueue>(&video) == queue) return video.real;
  }
  return queue;
}

VkResult createPool(VkDevice device, const VkCommandPoolCreateInfo* info, const VkAllocationCallbacks* host,
                    VkCommandPool* pool) {
  const auto lock = lockMock();
  VkCommandPoolCreateInfo real = *info;
  real.queueFamilyIndex = 0;
  const VkResult result = PXC_NEXT(vkCreateCommandPool, device)(device, &real, host, pool);
  if (result == VK_SUCCESS) queueState.families[*pool] = info->queueFamilyIndex;
  return result;
}

VkResult allocateCommands(VkDevice device, const VkCommandBufferAllocateInfo* info, VkCommandBuffer* out) {
  const auto lock = lockMock();
  const VkResult result = PXC_NEXT(vkAllocateCommandBuffers, device)(device, info, out);
  for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; ++i)
    queueState.recordings[out[i]] = {queueState.families.at(info->commandPool) == kVideoFamily};
  return result;
}

VkResult beginCommands(VkCommandBuffer commands, const VkCommandBufferBeginInfo* info) {
  const auto lock = lockMock();
  queueState.recordings.at(commands).deferred.clear();
  return PXC_NEXT(vkBeginCommandBuffer, commands)(commands, info);
}

void fillBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size,
                uint32_t word) {
  require(model().videoQueueCopies || !isForVideoQueue(commands), "this video queue cannot fill a buffer");
  PXC_NEXT(vkCmdFillBuffer, commands)(commands, buffer, offset, size, word);
}

VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo* batches, VkFence fence) {
  const auto lock = lockMock();
  VkQueue real = realQueue(queue);
  for (const VkSubmitInfo& batch : std::span(batches, count)) {
    for (VkCommandBuffer commands : std::span(batch.pCommandBuffers, batch.commandBufferCount)) {
      require(isForVideoQueue(commands) == (real != queue), "commands went to another family's queue");
      for (const auto& work : queueState.recordings.at(commands).deferred) work();
    }
  }
  return PXC_NEXT(vkQueueSubmit, queue)(real, count, batches, fence);
}

VkResult waitUntilIdle(VkQueue queue) { return PXC_NEXT(vkQueueWaitIdle, queue)(realQueue(queue)); }

}  // namespace

bool isForVideoQueue(VkCommandBuffer commands) {
  const auto lock = lockMock();
  return queueState.recordings.at(commands).isForVideo;
}

void defer(VkCommandBuffer commands, std::function<void()> work) {
  const auto lock = lockMock();
  queueState.recordings.at(commands).deferred.push_back(std::move(work));
}

Replacements queueFunctions() {
  return {PXC_REPLACED(vkGetDeviceQueue, getQueue),
          PXC_REPLACED(vkCreateCommandPool, createPool),
          PXC_REPLACED(vkAllocateCommandBuffers, allocateCommands),
          PXC_REPLACED(vkBeginCommandBuffer, beginCommands),
          PXC_REPLACED(vkCmdFillBuffer, fillBuffer),
          PXC_REPLACED(vkQueueSubmit, submit),
          PXC_REPLACED(vkQueueWaitIdle, waitUntilIdle)};
}

}  // namespace pxc::test::mock
