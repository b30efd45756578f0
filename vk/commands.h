// One command buffer: begin, record stages, then submit and wait.
#pragma once

#include "vk/pipeline.h"
#include "vk/resources.h"

namespace pxc::vk {

struct Dispatch {
  const Pipeline& pipeline;
  std::vector<Range> buffers;
  ByteView push{};
  Size groups{1, 1};
  VkImageView image = VK_NULL_HANDLE;
  Range uniformBuffer{};
  VkImageView sourceImage = VK_NULL_HANDLE;
};

// A value of a timeline semaphore, or no semaphore.
struct TimelinePoint {
  VkSemaphore semaphore = VK_NULL_HANDLE;
  uint64_t value = 0;
};

// The device must have timeline semaphores. The value starts at 0.
Handle<VkSemaphore> makeTimeline(const Device& device);

inline Size groupsFor(Size items, Size perGroup) {
  return {static_cast<uint32_t>(divideUp(items.width, perGroup.width)),
          static_cast<uint32_t>(divideUp(items.height, perGroup.height))};
}

// What a stage's barrier orders. A narrower one takes less time.
enum class BarrierScope { All, Shaders, None };

class Commands : public NonCopyable {
 public:
  explicit Commands(const Device& device) : Commands(device, device.mainQueue()) {}
  Commands(const Device& device, Queue queue);

  VkCommandBuffer handle() const { return buffer_; }
  void begin();
  // Later commands see the results of earlier ones. With PIXELCRYPT_TRACE set, each stage's time goes to
  // stderr.
  void stage(const char* name, BarrierScope barrier = BarrierScope::All);
  void dispatch(const Dispatch& dispatch);
  // Use this only for a few bytes, and never for a secret: they are stored in the command buffer.
  void write(Memory to, ByteView bytes);
  void copy(Memory to, Memory from, uint64_t size);
  // The range must be whole, aligned words.
  void zero(Memory memory, uint64_t size);
  // Leaves the image in the general layout, whatever layout it was in.
  void clear(VkImage image, VkClearColorValue colour);
  void changeLayout(VkImage image, VkImageLayout from, VkImageLayout to,
                    VkImageSubresourceRange layers = Image::kAll);
  // Moves an image in the general layout between this queue's family and another API.
  void acquireFromExternal(VkImage image);
  void releaseToExternal(VkImage image);
  void submit(VkSemaphore after = VK_NULL_HANDLE);
  // Either point may have no semaphore. A binary semaphore has the value 0.
  void submit(TimelinePoint after, TimelinePoint done);
  // These two apply to the work that has been submitted, if any. Waiting fails only if the device is lost.
  bool isDone() const;
  void wait();
  void submitAndWait(VkSemaphore after = VK_NULL_HANDLE) {
    submit(after);
    wait();
  }

 private:
  VkDescriptorSet takeSet(VkDescriptorSetLayout layout);
  void imageBarrier(VkImageMemoryBarrier barrier);
  void submitWith(VkSubmitInfo info, VkSemaphore after);
  VkResult outcome() const;
  void printTrace();

  const Device& device_;
  VkQueue queue_;
  uint32_t family_;
  bool submitted_ = false;
  bool busyWaits_ = false;
  Handle<VkCommandPool> pool_;
  VkCommandBuffer buffer_ = VK_NULL_HANDLE;
  Handle<VkFence> fence_;
  // A lost device may signal the fence without doing the work, so the last command also sets this event.
  Handle<VkEvent> completion_;
  std::vector<Handle<VkDescriptorPool>> setPools_;
  size_t setsTaken_ = 0;
  Handle<VkQueryPool> timestamps_;
  std::vector<const char*> timedStages_;
};

}  // namespace pxc::vk
