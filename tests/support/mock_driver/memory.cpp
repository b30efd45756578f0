// The heaps of a GPU without Resizable BAR, all on llvmpipe's one type of memory.
#include <sys/mman.h>
#include <unistd.h>

#include <array>

#include "tests/support/mock_driver/layer.h"

namespace pxc::test::mock {
namespace {

constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags kMappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

struct Allocation {
  VkMemoryPropertyFlags flags;
  std::span<uint8_t> bytes;
  // The pointer that mapping device memory returns. The program may fence it, while llvmpipe still needs
  // `bytes`.
  void* window = nullptr;
};

struct MockBuffer {
  VkBufferCreateInfo info;
  Profile profile;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
};

auto& allocations = *new std::map<VkDeviceMemory, Allocation>;  // NOLINT(cert-err58-cpp)
auto& buffers = *new std::map<VkBuffer, MockBuffer>;            // NOLINT(cert-err58-cpp)
// This is set from when the thread creates a bitstream buffer until it binds it.
thread_local bool isForBitstream = false;

VkResult allocateMemory(VkDevice device, const VkMemoryAllocateInfo* info, const VkAllocationCallbacks* host,
                        VkDeviceMemory* memory) {
  const VkMemoryPropertyFlags flags = memoryProperties().memoryTypes[info->memoryTypeIndex].propertyFlags;
  if (flags == (kLocal | kMappable) ? model().bar == Bar::Full
                                    : flags == kLocal && model().isVramFull && isForBitstream)
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  require(flags != (kLocal | kMappable) || model().bar != Bar::OverBudget,
          "device memory spills to system RAM");
  VkMemoryAllocateInfo real = *info;
  real.memoryTypeIndex = 0;
  void* bytes = nullptr;
  VkResult result = PXC_NEXT(vkAllocateMemory, device)(device, &real, host, memory);
  if (result == VK_SUCCESS)
    result = PXC_NEXT(vkMapMemory, device)(device, *memory, 0, VK_WHOLE_SIZE, 0, &bytes);
  const auto lock = lockMock();
  if (result == VK_SUCCESS)
    allocations[*memory] = {flags, {static_cast<uint8_t*>(bytes), info->allocationSize}};
  return result;
}

void freeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks* host) {
  const auto lock = lockMock();
  if (const auto entry = allocations.extract(memory); entry && entry.mapped().window != nullptr)
    munmap(entry.mapped().window, entry.mapped().bytes.size());
  PXC_NEXT(vkFreeMemory, device)(device, memory, host);
}

VkResult mapMemory(VkDevice /*device*/, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize /*size*/,
                   VkMemoryMapFlags /*flags*/, void** pointer) {
  const auto lock = lockMock();
  Allocation& allocation = allocations.at(memory);
  require((allocation.flags & kMappable) != 0, "that memory cannot be mapped");
  *pointer = allocation.bytes.data() + offset;
  if ((allocation.flags & kLocal) == 0) return VK_SUCCESS;
  *pointer = allocation.window =
      mmap(nullptr, allocation.bytes.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return VK_SUCCESS;
}

VkResult createBuffer(VkDevice device, const VkBufferCreateInfo* info, const VkAllocationCallbacks* host,
                      VkBuffer* buffer) {
  VkBufferCreateInfo real = *info;
  real.pNext = nullptr;
  real.usage &= ~VK_BUFFER_USAGE_VIDEO_DECODE_SRC_BIT_KHR;
  real.sharingMode = VK_SHARING_MODE_EXCLUSIVE;
  isForBitstream = real.usage != info->usage;
  const VkResult result = PXC_NEXT(vkCreateBuffer, device)(device, &real, host, buffer);
  const auto lock = lockMock();
  if (result == VK_SUCCESS) buffers[*buffer] = {*info, listedProfileIn(info->pNext)};
  return result;
}

VkResult bindBuffer(VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset) {
  const auto lock = lockMock();
  isForBitstream = false;
  buffers.at(buffer).memory = memory;
  buffers.at(buffer).offset = offset;
  return PXC_NEXT(vkBindBufferMemory, device)(device, buffer, memory, offset);
}

uint32_t everyType() { return (1U << memoryProperties().memoryTypeCount) - 1; }

void getBufferMemoryRequirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements* requirements) {
  PXC_NEXT(vkGetBufferMemoryRequirements, device)(device, buffer, requirements);
  requirements->memoryTypeBits = everyType();
}

void getImageMemoryRequirements(VkDevice device, VkImage image, VkMemoryRequirements* requirements) {
  PXC_NEXT(vkGetImageMemoryRequirements, device)(device, image, requirements);
  requirements->memoryTypeBits = everyType();
}

bool isReadable(const void* byte) {
  std::array<int, 2> ends{};
  require(pipe(ends.data()) == 0, "there is no pipe to probe memory with");
  const bool wasRead = write(ends[1], byte, 1) == 1;
  for (const int end : ends) close(end);
  return wasRead;
}

}  // namespace

// System RAM comes first, as on NVIDIA's driver, so that a careless choice takes it.
VkPhysicalDeviceMemoryProperties memoryProperties() {
  constexpr VkDeviceSize kLarge = VkDeviceSize{4} << 30;
  const bool hasBar = model().bar != Bar::Absent;
  return {.memoryTypeCount = hasBar ? 5U : 4U,
          .memoryTypes = {{0, 1},
                          {kLocal, 0},
                          {kMappable, 1},
                          {kMappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, 1},
                          {kLocal | kMappable, 2}},
          .memoryHeapCount = hasBar ? 3U : 2U,
          .memoryHeaps = {{kLarge, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT},
                          {kLarge, 0},
                          {246 << 20, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}}};
}

VkMemoryPropertyFlags flagsOf(VkDeviceMemory memory) { return allocations.at(memory).flags; }

std::span<uint8_t> plaintextIn(VkBuffer buffer, VkDeviceSize offset) {
  const MockBuffer& state = buffers.at(buffer);
  require((flagsOf(state.memory) & kLocal) != 0, "plaintext is in system RAM");
  require(state.info.sharingMode == VK_SHARING_MODE_CONCURRENT, "a buffer is not shared by both queues");
  return allocations.at(state.memory).bytes.subspan(state.offset + offset, state.info.size - offset);
}

Profile profileOf(VkBuffer buffer) { return buffers.at(buffer).profile; }

bool checkBitstreamMemory(VkBuffer buffer) {
  const Allocation& allocation = allocations.at(buffers.at(buffer).memory);
  if ((allocation.flags & kMappable) == 0) return !model().needsMappableBitstream;
  if (model().driver == VK_DRIVER_ID_NVIDIA_PROPRIETARY) {
    const auto* window = static_cast<const uint8_t*>(allocation.window);
    require(window != nullptr && !isReadable(window) && !isReadable(window + allocation.bytes.size() - 1),
            "this driver maps the bitstream unasked, and its pages are not fenced");
  } else {
    require(model().isVramFull && allocation.window == nullptr, "the bitstream is mappable for no reason");
  }
  return true;
}

void readSliceHeaderOnHost(VkBuffer buffer, uint32_t sliceOffset) {
  constexpr size_t kMaxHeaderSize = 64;
  const Allocation& allocation = allocations.at(buffers.at(buffer).memory);
  if (model().driver != VK_DRIVER_ID_NVIDIA_PROPRIETARY || allocation.window == nullptr) return;
  size_t readable = 0;
  while (readable < allocation.bytes.size() &&
         isReadable(static_cast<uint8_t*>(allocation.window) + readable))
    readable += 4096;
  require(readable > sliceOffset, "this driver reads the slice header, and its page is fenced");
  const std::span<const uint8_t> slice = allocation.bytes.first(readable).subspan(sliceOffset);
  require(slice[2] == 1 && slice[5] >= 0x80, "the first slice's header is not there");
  require(std::ranges::all_of(slice.subspan(kMaxHeaderSize), std::logical_not()),
          "the host can read slice data");
}

Replacements memoryFunctions() {
  return {PXC_REPLACED(vkAllocateMemory, allocateMemory),
          PXC_REPLACED(vkFreeMemory, freeMemory),
          PXC_REPLACED(vkMapMemory, mapMemory),
          PXC_REPLACED(vkCreateBuffer, createBuffer),
          PXC_REPLACED(vkBindBufferMemory, bindBuffer),
          PXC_REPLACED(vkGetBufferMemoryRequirements, getBufferMemoryRequirements),
          PXC_REPLACED(vkGetImageMemoryRequirements, getImageMemoryRequirements)};
}

}  // namespace pxc::test::mock
