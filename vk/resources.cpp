#include "vk/resources.h"

#include <sys/mman.h>

#include "base/file.h"
#include "vk/driver.h"
#include "vk/video/forcing.h"

namespace pxc::vk {
namespace {

constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags kVisible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;

// Lists the best flags first. Later ones are only for a device or a resource that cannot have the earlier at
// all.
std::vector<VkMemoryPropertyFlags> choicesFor(Placement placement) {
  constexpr VkMemoryPropertyFlags kMappable = kVisible | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  if (placement == Placement::Host) return {kMappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, kMappable};
  if (placement == Placement::DecoderState) return {kLocal, 0};
  return {kLocal};
}

struct MemoryType {
  uint32_t index;
  uint32_t heap;
  uint64_t heapSize;
};

std::optional<MemoryType> findType(const Device& device, uint32_t allowed, VkMemoryPropertyFlags wanted,
                                   VkMemoryPropertyFlags unwanted = 0) {
  VkPhysicalDeviceMemoryProperties memory{};
  vkGetPhysicalDeviceMemoryProperties(device.physical().handle, &memory);
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    const auto [flags, heap] = memory.memoryTypes[type];
    if ((allowed >> type & 1) != 0 && (flags & (wanted | unwanted)) == wanted)
      return MemoryType{type, heap, memory.memoryHeaps[heap].size};
  }
  return std::nullopt;
}

[[noreturn]] void failForNoType() {
  fail(PXC_ERROR_DEVICE, "the device lacks the kind of memory that is needed");
}

Handle<VkDeviceMemory> allocateOf(const Device& device, const MemoryType& type, uint64_t size,
                                  const void* next = nullptr) {
  // Vulkan forbids requesting more than the heap's size.
  if (size > type.heapSize) {
    fail(PXC_ERROR_OUT_OF_MEMORY, "{} MiB are needed, and the device has {}", divideUp(size, kMiB),
         type.heapSize / kMiB);
  }
  const VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                  .pNext = next,
                                  .allocationSize = size,
                                  .memoryTypeIndex = type.index};
  return device.make(device->vkAllocateMemory, device->vkFreeMemory, info, "allocate memory");
}

// Past a heap's budget, a driver may take system RAM instead and say nothing.
void checkBudget(const PhysicalDevice& physical, uint32_t heap, uint64_t size) {
  if (!physical.offers(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME) || isForced(Forced::Unchecked)) return;
  VkPhysicalDeviceMemoryBudgetPropertiesEXT budget{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
  VkPhysicalDeviceMemoryProperties2 memory{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &budget};
  vkGetPhysicalDeviceMemoryProperties2(physical.handle, &memory);
  if (budget.heapUsage[heap] + size > budget.heapBudget[heap])
    check(VK_ERROR_OUT_OF_DEVICE_MEMORY, "allocate memory");
}

uint64_t maxAllocationSize(const Device& device) {
  VkPhysicalDeviceMaintenance3Properties limits{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                         .pNext = &limits};
  vkGetPhysicalDeviceProperties2(device.physical().handle, &properties);
  return limits.maxMemoryAllocationSize;
}

}  // namespace

Handle<VkDeviceMemory> allocate(const Device& device, const VkMemoryRequirements& needs,
                                Placement placement) {
  for (const VkMemoryPropertyFlags wanted : choicesFor(placement)) {
    if (const auto type = findType(device, needs.memoryTypeBits, wanted))
      return allocateOf(device, *type, needs.size);
  }
  failForNoType();
}

Handle<VkDeviceMemory> allocateFor(const Device& device, VkImage image) {
  VkMemoryRequirements needs{};
  device->vkGetImageMemoryRequirements(device.handle(), image, &needs);
  Handle<VkDeviceMemory> memory = allocate(device, needs, Placement::Device);
  check(device->vkBindImageMemory(device.handle(), image, memory.get(), 0), "bind an image");
  return memory;
}

DeviceBuffer::DeviceBuffer(const Device& device, uint64_t size, Placement placement,
                           VkBufferUsageFlags otherUses)
    : size_(size) {
  create(device, {.usage = otherUses}, placement);
}

DeviceBuffer::DeviceBuffer(const Device& device, uint64_t size, Placement placement,
                           const VkVideoProfileListInfoKHR* profile)
    : size_(size) {
  VkBufferCreateInfo info{.pNext = profile};
  if (profile != nullptr) info.usage = VK_BUFFER_USAGE_VIDEO_DECODE_SRC_BIT_KHR;
  device.shareAmongQueues(info);
  create(device, info, placement);
}

void DeviceBuffer::create(const Device& device, VkBufferCreateInfo info, Placement placement) {
  if (const uint64_t maxSize = maxAllocationSize(device); size_ > maxSize) {
    fail(PXC_ERROR_LIMIT, "this device's buffers hold at most {} bytes", maxSize);
  }
  info.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO;
  info.size = roundUp(size_, 4);
  info.usage |= VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  buffer_ = device.make(device->vkCreateBuffer, device->vkDestroyBuffer, info, "make a buffer");
  VkMemoryRequirements needs{};
  device->vkGetBufferMemoryRequirements(device.handle(), buffer_.get(), &needs);
  if (placement == Placement::Bitstream) {
    allocateBitstream(device, needs);
  } else {
    memory_ = allocate(device, needs, placement);
  }
  check(device->vkBindBufferMemory(device.handle(), buffer_.get(), memory_.get(), 0), "bind a buffer");
  if (placement == Placement::Host) mapped_ = {map(device), size_};
}

void DeviceBuffer::allocateBitstream(const Device& device, VkMemoryRequirements needs) {
  needs.size = roundUp(needs.size, kMappingUnit);
  const PhysicalDevice& physical = device.physical();
  const bool isNvidia = driverIdOf(physical) == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
  const bool prefersMappable = isNvidia != isForced(Forced::OtherMemory);
  std::exception_ptr shortage;
  for (const bool mappable : {prefersMappable, !prefersMappable}) {
    const auto type = mappable ? findType(device, needs.memoryTypeBits, kLocal | kVisible)
                               : findType(device, needs.memoryTypeBits, kLocal, kVisible);
    if (!type) continue;
    try {
      if (mappable) checkBudget(physical, type->heap, needs.size);
      memory_ = allocateOf(device, *type, needs.size);
      if (mappable && physical.properties.vendorID == kNvidia) protectMapping(device, needs.size);
      isMappable_ = mappable;
      return;
    } catch (const Error& error) {
      if (error.status() != PXC_ERROR_OUT_OF_MEMORY) throw;
      shortage = std::current_exception();
    }
  }
  if (shortage) std::rethrow_exception(shortage);
  failForNoType();
}

uint8_t* DeviceBuffer::map(const Device& device) {
  void* pointer = nullptr;
  check(device->vkMapMemory(device.handle(), memory_.get(), 0, VK_WHOLE_SIZE, 0, &pointer), "map a buffer");
  return static_cast<uint8_t*>(pointer);
}

// Mapping the memory only reveals where the driver has already mapped it.
void DeviceBuffer::protectMapping(const Device& device, uint64_t size) {
  uint8_t* pages = map(device);
  if (mprotect(pages, size, PROT_NONE) != 0) failSystem("protect", "the video decoder's buffer");
  protection_ = {pages, [size](uint8_t* address) { mprotect(address, size, PROT_READ | PROT_WRITE); }};
}

Handle<uint8_t*> DeviceBuffer::liftGuard() const {
  if (mprotect(protection_.get(), kMappingUnit, PROT_READ) != 0)
    failSystem("unprotect", "the video decoder's buffer");
  return {protection_.get(), [](uint8_t* pages) {
            // Slices are about to be copied in, and must not become readable.
            if (mprotect(pages, kMappingUnit, PROT_NONE) != 0) std::abort();
          }};
}

DeviceBuffer& GrowingBuffer::atLeast(uint64_t size) {
  if (!holds(size)) {
    buffer_.reset();
    buffer_ = std::make_unique<DeviceBuffer>(device_, roundUp(size + size / 4 + 1, 256 * kKiB), placement_);
  }
  return *buffer_;
}

Image::Image(const Device& device, Size size, Sharing sharing, VkFormat format)
    : size_(size), format_(format) {
  if (const uint32_t maxSide = device.limits().maxImageDimension2D;
      size.width > maxSide || size.height > maxSide) {
    fail(PXC_ERROR_LIMIT, "the picture is {}x{}, past this device's limit of {} a side", size.width,
         size.height, maxSide);
  }
  const bool isShared = sharing == Sharing::OpaqueFd;
  const VkExternalMemoryImageCreateInfo external{VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, nullptr,
                                                 VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
  // EXT_external_objects expects an image to have every usage that its format supports.
  constexpr VkImageUsageFlags kAttachment =
      VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
  const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .pNext = isShared ? &external : nullptr,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = format,
                               .extent = {size.width, size.height, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                                        VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                        (isShared ? kAttachment : 0)};
  image_ = device.make(device->vkCreateImage, device->vkDestroyImage, info, "make an image");
  if (isShared) {
    allocateShared(device);
  } else {
    memory_ = allocateFor(device, image_.get());
  }
  const VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                   .image = image_.get(),
                                   .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                   .format = format,
                                   .subresourceRange = kAll};
  view_ = device.make(device->vkCreateImageView, device->vkDestroyImageView, view, "make an image view");
}

void Image::allocateShared(const Device& device) {
  VkMemoryRequirements needs{};
  device->vkGetImageMemoryRequirements(device.handle(), handle(), &needs);
  const auto type = findType(device, needs.memoryTypeBits, kLocal);
  if (!type) failForNoType();
  const VkMemoryDedicatedAllocateInfo dedicated{.sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
                                                .image = handle()};
  const VkExportMemoryAllocateInfo exported{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, &dedicated,
                                            VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
  memory_ = allocateOf(device, *type, needs.size, &exported);
  memorySize_ = needs.size;
  static std::atomic<uint64_t> count = 0;
  serial_ = ++count;
  check(device->vkBindImageMemory(device.handle(), handle(), memory(), 0), "bind an image");
}

}  // namespace pxc::vk
