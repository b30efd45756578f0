#include "vk/commands.h"

#include <chrono>
#include <cstdlib>
#include <thread>

namespace pxc::vk {
namespace {

constexpr uint32_t kSetsPerPool = 64;
constexpr uint32_t kMaxBuffersPerSet = 16;
constexpr uint32_t kMaxTimedStages = 32;
// A wait that runs out of memory leaves the work running, so it is retried for longer than a watchdog lets
// work run.
constexpr int kMaxWaits = 10000;
constexpr std::chrono::milliseconds kRetryInterval{1};
constexpr VkAccessFlags kAnyAccess = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

Handle<VkDescriptorPool> makeSetPool(const Device& device) {
  const std::array sizes = {
      VkDescriptorPoolSize{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, kSetsPerPool * kMaxBuffersPerSet},
      VkDescriptorPoolSize{VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 2 * kSetsPerPool},
      VkDescriptorPoolSize{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, kSetsPerPool}};
  const VkDescriptorPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = kSetsPerPool,
                                        .poolSizeCount = sizes.size(),
                                        .pPoolSizes = sizes.data()};
  return device.make(device->vkCreateDescriptorPool, device->vkDestroyDescriptorPool, info,
                     "make descriptors");
}

VkImageMemoryBarrier ownershipTransfer(VkImage image, uint32_t from, uint32_t to) {
  return {.oldLayout = VK_IMAGE_LAYOUT_GENERAL,
          .newLayout = VK_IMAGE_LAYOUT_GENERAL,
          .srcQueueFamilyIndex = from,
          .dstQueueFamilyIndex = to,
          .image = image,
          .subresourceRange = Image::kAll};
}

// Sleeping on a fence added 0.18 ms on an H100, which is half the time of a 1080p picture.
void poll(const Device& device, VkFence fence) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(10);
  while (device->vkGetFenceStatus(device.handle(), fence) == VK_NOT_READY &&
         std::chrono::steady_clock::now() < end) {
  }
}

}  // namespace

Handle<VkSemaphore> makeTimeline(const Device& device) {
  const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                       VK_SEMAPHORE_TYPE_TIMELINE};
  return device.make(device->vkCreateSemaphore, device->vkDestroySemaphore,
                     VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type},
                     "make a semaphore");
}

Commands::Commands(const Device& device, Queue queue)
    : device_(device), queue_(queue.handle), family_(queue.family) {
  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                     .queueFamilyIndex = queue.family};
  pool_ = device.make(device->vkCreateCommandPool, device->vkDestroyCommandPool, pool, "make a command pool");
  const VkCommandBufferAllocateInfo buffer{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = pool_.get(),
                                           .commandBufferCount = 1};
  check(device->vkAllocateCommandBuffers(device.handle(), &buffer, &buffer_), "make a command buffer");
  const VkFenceCreateInfo fence{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  fence_ = device.make(device->vkCreateFence, device->vkDestroyFence, fence, "make a fence");
  // The video queue needs no event: its output is shown only through later work on the main queue.
  if (queue_ != device.mainQueue().handle) return;
  const VkEventCreateInfo event{.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
  completion_ = device.make(device->vkCreateEvent, device->vkDestroyEvent, event, "make an event");

  if (secure_getenv("PIXELCRYPT_TRACE") == nullptr || device.limits().timestampComputeAndGraphics == VK_FALSE)
    return;
  const VkQueryPoolCreateInfo queries{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                      .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                      .queryCount = kMaxTimedStages};
  timestamps_ = device.make(device->vkCreateQueryPool, device->vkDestroyQueryPool, queries, "make timers");
}

void Commands::begin() {
  device_.checkNotLost();
  VkFence fence = fence_.get();
  check(device_->vkResetFences(device_.handle(), 1, &fence), "reset a fence");
  if (completion_) check(device_->vkResetEvent(device_.handle(), completion_.get()), "reset an event");
  check(device_->vkResetCommandPool(device_.handle(), pool_.get(), 0), "reset its commands");
  for (size_t i = 0; i < divideUp(setsTaken_, kSetsPerPool); ++i) {
    check(device_->vkResetDescriptorPool(device_.handle(), setPools_[i].get(), 0), "reset its descriptors");
  }
  setsTaken_ = 0;
  timedStages_.clear();
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(device_->vkBeginCommandBuffer(buffer_, &info), "begin its commands");
  if (timestamps_) device_->vkCmdResetQueryPool(buffer_, timestamps_.get(), 0, kMaxTimedStages);
}

void Commands::stage(const char* name, BarrierScope barrier) {
  const bool isEnd = name == nullptr;
  const VkPipelineStageFlags ordered = barrier == BarrierScope::Shaders ? VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT
                                                                        : VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  VkMemoryBarrier accesses{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                           .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                           .dstAccessMask = kAnyAccess | (isEnd ? VK_ACCESS_HOST_READ_BIT : 0)};
  if (barrier == BarrierScope::Shaders) {
    accesses.srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT;
    accesses.dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT;
  }
  if (barrier != BarrierScope::None) {
    device_->vkCmdPipelineBarrier(buffer_, ordered, ordered | (isEnd ? VK_PIPELINE_STAGE_HOST_BIT : 0), 0, 1,
                                  &accesses, 0, nullptr, 0, nullptr);
  }
  if (!timestamps_ || timedStages_.size() == kMaxTimedStages) return;
  device_->vkCmdWriteTimestamp(buffer_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_.get(),
                               static_cast<uint32_t>(timedStages_.size()));
  timedStages_.push_back(name);
}

VkDescriptorSet Commands::takeSet(VkDescriptorSetLayout layout) {
  if (setsTaken_ == setPools_.size() * kSetsPerPool) setPools_.push_back(makeSetPool(device_));
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = setPools_[setsTaken_++ / kSetsPerPool].get(),
                                         .descriptorSetCount = 1,
                                         .pSetLayouts = &layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  check(device_->vkAllocateDescriptorSets(device_.handle(), &info, &set), "take descriptors");
  return set;
}

void Commands::dispatch(const Dispatch& dispatch) {
  VkDescriptorSet set = takeSet(dispatch.pipeline.setLayout());
  std::vector<VkDescriptorBufferInfo> buffers;
  std::vector<VkWriteDescriptorSet> writes;
  const auto write = [&](VkDescriptorType type) -> VkWriteDescriptorSet& {
    return writes.emplace_back(VkWriteDescriptorSet{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                                    .dstSet = set,
                                                    .dstBinding = static_cast<uint32_t>(writes.size()),
                                                    .descriptorCount = 1,
                                                    .descriptorType = type});
  };
  buffers.reserve(dispatch.buffers.size());
  for (const auto& [memory, size] : dispatch.buffers) {
    buffers.push_back({bufferOf(memory), memory.offset, roundUp(size, 4)});
    write(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER).pBufferInfo = &buffers.back();
  }
  const VkDescriptorImageInfo image{VK_NULL_HANDLE, dispatch.image, VK_IMAGE_LAYOUT_GENERAL};
  if (dispatch.image != VK_NULL_HANDLE) write(VK_DESCRIPTOR_TYPE_STORAGE_IMAGE).pImageInfo = &image;
  const auto& [uniforms, uniformsSize] = dispatch.uniformBuffer;
  const VkDescriptorBufferInfo uniformBuffer{bufferOf(uniforms), uniforms.offset, uniformsSize};
  if (uniforms) write(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER).pBufferInfo = &uniformBuffer;
  const VkDescriptorImageInfo source{VK_NULL_HANDLE, dispatch.sourceImage, VK_IMAGE_LAYOUT_GENERAL};
  if (dispatch.sourceImage != VK_NULL_HANDLE) write(VK_DESCRIPTOR_TYPE_STORAGE_IMAGE).pImageInfo = &source;
  device_->vkUpdateDescriptorSets(device_.handle(), static_cast<uint32_t>(writes.size()), writes.data(), 0,
                                  nullptr);

  VkPipelineLayout layout = dispatch.pipeline.layout();
  device_->vkCmdBindPipeline(buffer_, VK_PIPELINE_BIND_POINT_COMPUTE, dispatch.pipeline.handle());
  device_->vkCmdBindDescriptorSets(buffer_, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, nullptr);
  if (!dispatch.push.empty()) {
    device_->vkCmdPushConstants(buffer_, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                static_cast<uint32_t>(dispatch.push.size()), dispatch.push.data());
  }
  device_->vkCmdDispatch(buffer_, dispatch.groups.width, dispatch.groups.height, 1);
}

void Commands::write(Memory to, ByteView bytes) {
  device_->vkCmdUpdateBuffer(buffer_, bufferOf(to), to.offset, bytes.size(), bytes.data());
}

void Commands::copy(Memory to, Memory from, uint64_t size) {
  if (size == 0) return;
  const VkBufferCopy region{from.offset, to.offset, size};
  device_->vkCmdCopyBuffer(buffer_, bufferOf(from), bufferOf(to), 1, &region);
}

void Commands::zero(Memory memory, uint64_t size) {
  if (size != 0) device_->vkCmdFillBuffer(buffer_, bufferOf(memory), memory.offset, size, 0);
}

void Commands::clear(VkImage image, VkClearColorValue colour) {
  changeLayout(image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
  device_->vkCmdClearColorImage(buffer_, image, VK_IMAGE_LAYOUT_GENERAL, &colour, 1, &Image::kAll);
}

void Commands::changeLayout(VkImage image, VkImageLayout from, VkImageLayout to,
                            VkImageSubresourceRange layers) {
  imageBarrier({.oldLayout = from,
                .newLayout = to,
                .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                .image = image,
                .subresourceRange = layers});
}

void Commands::acquireFromExternal(VkImage image) {
  imageBarrier(ownershipTransfer(image, VK_QUEUE_FAMILY_EXTERNAL, family_));
}

void Commands::releaseToExternal(VkImage image) {
  imageBarrier(ownershipTransfer(image, family_, VK_QUEUE_FAMILY_EXTERNAL));
}

void Commands::imageBarrier(VkImageMemoryBarrier barrier) {
  barrier.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER;
  barrier.srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT;
  barrier.dstAccessMask = kAnyAccess;
  device_->vkCmdPipelineBarrier(buffer_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1, &barrier);
}

void Commands::submitWith(VkSubmitInfo info, VkSemaphore after) {
  stage(nullptr);
  if (completion_) device_->vkCmdSetEvent(buffer_, completion_.get(), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  check(device_->vkEndCommandBuffer(buffer_), "end its commands");
  const VkPipelineStageFlags waitingStages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  info.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO;
  info.waitSemaphoreCount = after != VK_NULL_HANDLE ? 1 : 0;
  info.pWaitSemaphores = &after;
  info.pWaitDstStageMask = &waitingStages;
  info.commandBufferCount = 1;
  info.pCommandBuffers = &buffer_;
  const VkResult result = device_->vkQueueSubmit(queue_, 1, &info, fence_.get());
  if (result < VK_SUCCESS && !lacksMemory(result)) {
    device_.noteLoss();
    // The work counts as running, and its resources as in use, until a wait has returned.
    device_->vkQueueWaitIdle(queue_);
  }
  check(result, "submit its work");
  submitted_ = true;
  // Busy-waiting would not help work that waits for the display, and a software GPU needs the CPU.
  busyWaits_ = after == VK_NULL_HANDLE && device_.physical().kind != DeviceKind::Software;
}

void Commands::submit(VkSemaphore after) { submitWith({}, after); }

void Commands::submit(TimelinePoint after, TimelinePoint done) {
  const uint32_t signals = done.semaphore != VK_NULL_HANDLE ? 1 : 0;
  const VkTimelineSemaphoreSubmitInfo values{
      .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
      .waitSemaphoreValueCount = after.semaphore != VK_NULL_HANDLE ? 1U : 0U,
      .pWaitSemaphoreValues = &after.value,
      .signalSemaphoreValueCount = signals,
      .pSignalSemaphoreValues = &done.value};
  const bool hasValues =
      after.value != 0 || done.value != 0 || (device_.handles().flags & PXC_VULKAN_TIMELINE_SEMAPHORES) != 0;
  submitWith({.pNext = hasValues ? &values : nullptr,
              .signalSemaphoreCount = signals,
              .pSignalSemaphores = &done.semaphore},
             after.semaphore);
}

bool Commands::isDone() const {
  return !submitted_ || device_->vkGetFenceStatus(device_.handle(), fence_.get()) != VK_NOT_READY;
}

VkResult Commands::outcome() const {
  VkFence fence = fence_.get();
  const VkResult waited = device_->vkWaitForFences(device_.handle(), 1, &fence, VK_TRUE, UINT64_MAX);
  if (waited != VK_SUCCESS || !completion_) return waited;
  const VkResult status = device_->vkGetEventStatus(device_.handle(), completion_.get());
  return status == VK_EVENT_RESET ? VK_ERROR_DEVICE_LOST : status;
}

void Commands::wait() {
  if (!std::exchange(submitted_, false)) return device_.checkNotLost();
  if (busyWaits_) poll(device_, fence_.get());
  VkResult result = outcome();
  for (int waits = 1; lacksMemory(result) && waits < kMaxWaits; ++waits) {
    std::this_thread::sleep_for(kRetryInterval);
    result = outcome();
  }
  if (result < VK_SUCCESS) device_.noteLoss();
  check(result, "finish its work");
  device_.checkNotLost();
  if (timestamps_) printTrace();
}

void Commands::printTrace() {
  std::vector<uint64_t> ticks(timedStages_.size());
  check(device_->vkGetQueryPoolResults(device_.handle(), timestamps_.get(), 0,
                                       static_cast<uint32_t>(ticks.size()), ticks.size() * sizeof(uint64_t),
                                       ticks.data(), sizeof(uint64_t),
                                       VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
        "read its timers");
  std::string line = "pixelcrypt: microseconds:";
  for (size_t i = 0; i + 1 < ticks.size(); ++i) {
    line +=
        fmt::format(" {} {:.1f}", timedStages_[i],
                    static_cast<double>(ticks[i + 1] - ticks[i]) * device_.limits().timestampPeriod / 1000);
  }
  fmt::print(stderr, "{}\n", line);
}

}  // namespace pxc::vk
