// Buffers and images, each with its own memory.
#pragma once

#include "codec/picture.h"
#include "vk/device.h"

namespace pxc::vk {

enum class Placement {
  Device,
  Host,
  // Device memory that the host cannot map. NVIDIA's decoder needs the mappable kind, which that driver maps
  // unasked, so those pages are made inaccessible with mprotect. Each kind is the fallback for the other.
  Bitstream,
  // Device memory, if the driver allows that.
  DecoderState
};

Handle<VkDeviceMemory> allocate(const Device& device, const VkMemoryRequirements& needs, Placement placement);
// Allocates device memory and binds it to the image.
Handle<VkDeviceMemory> allocateFor(const Device& device, VkImage image);

// NVIDIA's driver maps memory in units of this size, and the protection must cover all that it maps.
constexpr uint64_t kMappingUnit = 64 * kKiB;

struct Range {
  Memory memory;
  uint64_t size;
};

class DeviceBuffer : public Buffer {
 public:
  // Only a buffer placed on the host is mapped.
  DeviceBuffer(const Device& device, uint64_t size, Placement placement, VkBufferUsageFlags otherUses = 0);
  // Makes a buffer that the video queue uses too. With a profile, a decoder of that profile can read it.
  DeviceBuffer(const Device& device, uint64_t size, Placement placement,
               const VkVideoProfileListInfoKHR* profile);

  Memory memory() const override {
    return {MemoryKind::Vulkan, reinterpret_cast<uint64_t>(buffer_.get()), 0};
  }
  uint64_t size() const { return size_; }
  Range range() const { return {memory(), size_}; }
  MutableBytes mapped() const { return mapped_; }
  // Whether a Placement::Bitstream buffer got host-visible memory.
  bool isMappable() const { return isMappable_; }
  // Whether the driver has mapped it into the process, where its pages have been made unreadable.
  bool isGuarded() const { return protection_.get() != nullptr; }
  // Lets the host read a guarded buffer's first kMappingUnit until the result is destroyed.
  Handle<uint8_t*> liftGuard() const;

 private:
  uint8_t* map(const Device& device);
  void protectMapping(const Device& device, uint64_t size);
  void allocateBitstream(const Device& device, VkMemoryRequirements needs);
  void create(const Device& device, VkBufferCreateInfo info, Placement placement);

  uint64_t size_;
  bool isMappable_ = false;
  Handle<VkDeviceMemory> memory_;
  Handle<VkBuffer> buffer_;
  MutableBytes mapped_;
  Handle<uint8_t*> protection_;
};

inline VkBuffer bufferOf(Memory memory) {
  return reinterpret_cast<VkBuffer>(memory.handle);  // NOLINT(performance-no-int-to-ptr)
}

// Scratch space that is replaced, and loses its contents, when more is needed.
class GrowingBuffer {
 public:
  GrowingBuffer(const Device& device, Placement placement) : device_(device), placement_(placement) {}

  bool holds(uint64_t size) const { return buffer_ && buffer_->size() >= size; }
  DeviceBuffer& atLeast(uint64_t size);
  DeviceBuffer& current() const { return *buffer_; }

 private:
  const Device& device_;
  Placement placement_;
  std::unique_ptr<DeviceBuffer> buffer_;
};

// Whether another API may import an image's memory. OpaqueFd needs VK_KHR_external_memory_fd.
enum class Sharing { None, OpaqueFd };

class Image {
 public:
  static constexpr VkFormat kFormat = VK_FORMAT_R8G8B8A8_UNORM;
  static constexpr VkImageSubresourceRange kAll = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
  static constexpr VkImageSubresourceLayers kLayer = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};

  Image(const Device& device, Size size, Sharing sharing = Sharing::None, VkFormat format = kFormat);

  VkImage handle() const { return image_.get(); }
  VkImageView view() const { return view_.get(); }
  Size size() const { return size_; }
  // A shared image has all of this allocation to itself, with optimal tiling.
  VkDeviceMemory memory() const { return memory_.get(); }
  uint64_t memorySize() const { return memorySize_; }
  // No two shared images have the same serial number, though a handle may be reused.
  uint64_t serial() const { return serial_; }
  // Every image is kept in the general layout.
  pxc_vulkan_picture asPicture() const {
    return {sizeof(pxc_vulkan_picture), handle(),    format_,
            VK_IMAGE_LAYOUT_GENERAL,    size_.width, size_.height};
  }

 private:
  void allocateShared(const Device& device);

  Size size_;
  VkFormat format_;
  uint64_t memorySize_ = 0;
  uint64_t serial_ = 0;
  Handle<VkDeviceMemory> memory_;
  Handle<VkImage> image_;
  Handle<VkImageView> view_;
};

}  // namespace pxc::vk
