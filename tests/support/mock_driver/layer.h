// The inside of the mock driver: a Vulkan layer that makes llvmpipe pose as a model of model.h, with a video
// decoder that only pretends. A call that the model does not allow aborts the program.
#pragma once

#include <algorithm>
#include <functional>
#include <mutex>
#include <span>

#include "tests/support/faults/layer_chain.h"
#include "tests/support/mock_driver/model.h"

// Returns the function of that name below this layer, for any dispatchable handle.
#define PXC_NEXT(function, handle) reinterpret_cast<PFN_##function>(nextFunction(handle, #function))

namespace pxc::test::mock {

constexpr uint32_t kVideoFamily = 1;

// Returns the model that the latest instance found in the environment.
const Model& model();
// Guards all the mock's state.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lockMock();
PFN_vkVoidFunction nextFunction(void* handle, const char* name);
void require(bool holds, const char* rule);

template <typename T>
T* findIn(const void* chain, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<T*>(const_cast<VkBaseInStructure*>(link));
}

// Answers one of Vulkan's count-then-fill queries.
template <typename Item, typename Out, typename Member = std::identity>
VkResult enumerate(const std::vector<Item>& items, uint32_t* count, Out* out, Member member = {}) {
  const auto size = static_cast<uint32_t>(items.size());
  *count = out == nullptr ? size : std::min(*count, size);
  for (uint32_t i = 0; out != nullptr && i < *count; ++i) std::invoke(member, out[i]) = items[i];
  return *count < size ? VK_INCOMPLETE : VK_SUCCESS;
}

// codecs.cpp
constexpr VkVideoCodecOperationFlagBitsKHR kH264 = VK_VIDEO_CODEC_OPERATION_DECODE_H264_BIT_KHR;
constexpr VkVideoCodecOperationFlagBitsKHR kH265 = VK_VIDEO_CODEC_OPERATION_DECODE_H265_BIT_KHR;

struct Profile {
  VkVideoCodecOperationFlagBitsKHR codec{};
  bool isTenBit = false;

  bool operator==(const Profile&) const = default;
};

Profile profileOf(const VkVideoProfileInfoKHR& info);
// Returns a profile with no codec if the chain lists none.
Profile listedProfileIn(const void* chain);

// capabilities.cpp
Replacements capabilityFunctions();
std::vector<VkVideoFormatPropertiesKHR> videoFormatsFor(VkImageUsageFlags usage, Profile profile);

// memory.cpp
Replacements memoryFunctions();
VkPhysicalDeviceMemoryProperties memoryProperties();
VkMemoryPropertyFlags flagsOf(VkDeviceMemory memory);
// Returns the buffer's bytes from `offset` on. The buffer must be device-local, and shared with the video
// queue.
std::span<uint8_t> plaintextIn(VkBuffer buffer, VkDeviceSize offset);
Profile profileOf(VkBuffer buffer);
// Returns false if this model's decoder would fail on a bitstream in the buffer's memory.
bool checkBitstreamMemory(VkBuffer buffer);
// Reads H.265's first slice header from the host, if this model's driver does.
void readSliceHeaderOnHost(VkBuffer buffer, uint32_t sliceOffset);

// queues.cpp
Replacements queueFunctions();
bool isForVideoQueue(VkCommandBuffer commands);
// The work runs when the commands are submitted, before llvmpipe's part of them.
void defer(VkCommandBuffer commands, std::function<void()> work);

// images.cpp
Replacements imageFunctions();

struct MockPicture {
  VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
  std::optional<uint64_t> content;  // a Fingerprint value
};

struct MockImage {
  VkImageCreateInfo info;
  std::vector<MockPicture> layers;
  Profile profile;
};

struct PictureResource {
  MockImage* image;
  uint32_t layer;

  // Returns the layer that this model's decoder would really use.
  MockPicture& picture() const { return image->layers.at(model().ignoresLayers ? 0 : layer); }
  bool operator==(const PictureResource&) const = default;
};

PictureResource resourceOf(const VkVideoPictureResourceInfoKHR& resource);

// decoder.cpp
Replacements decoderFunctions();

}  // namespace pxc::test::mock
