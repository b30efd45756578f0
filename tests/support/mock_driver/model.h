// The GPU and driver that the mock poses as. PIXELCRYPT_MOCK_DRIVER names one of model.cpp's, and then any of
// its options, with commas between: "radv-vcn3,integrated,no-decoder".
#pragma once

#include <vulkan/vulkan_core.h>

#include <optional>
#include <string>
#include <vector>

namespace pxc::test::mock {

constexpr VkFormat kNv12Format = VK_FORMAT_G8_B8R8_2PLANE_420_UNORM;
constexpr VkFormat kP010Format = VK_FORMAT_G10X6_B10X6R10X6_2PLANE_420_UNORM_3PACK16;
constexpr VkVideoDecodeCapabilityFlagsKHR kCoincide =
    VK_VIDEO_DECODE_CAPABILITY_DPB_AND_OUTPUT_COINCIDE_BIT_KHR;
constexpr VkVideoDecodeCapabilityFlagsKHR kDistinct =
    VK_VIDEO_DECODE_CAPABILITY_DPB_AND_OUTPUT_DISTINCT_BIT_KHR;

// The device-local heap that the host can map, without Resizable BAR.
// With no budget left, allocating from it still succeeds, in system RAM.
enum class Bar { Free, Full, OverBudget, Absent };
enum class Status { None, AlwaysComplete, Real };

struct Model {
  std::string name;
  uint32_t vendor = 0;
  VkDriverId driver{};
  uint32_t version = 0;
  VkPhysicalDeviceType type = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  std::optional<VkPhysicalDeviceDrmPropertiesEXT> drm{};
  std::optional<VkPhysicalDevicePCIBusInfoPropertiesEXT> pci{};
  Bar bar = Bar::Free;
  bool isVramFull = false;  // for bitstreams

  bool hasDecoder = true;
  bool hasH264 = true;
  bool hasH265 = true;
  bool hasMain10 = true;
  bool videoQueueCopies = false;
  Status status = Status::None;
  VkVideoDecodeCapabilityFlagsKHR outputs = kDistinct;
  bool separatesReferences = true;
  VkExtent2D granularity{16, 16};
  VkExtent2D minExtent{16, 16};
  VkDeviceSize bitstreamAlignment = 128;
  StdVideoH264LevelIdc maxLevel = STD_VIDEO_H264_LEVEL_IDC_5_1;
  StdVideoH265LevelIdc maxH265Level = STD_VIDEO_H265_LEVEL_IDC_5_1;
  VkFormat outputFormat = kNv12Format;
  VkFormat referenceFormat = kNv12Format;  // for reference-only images
  std::vector<VkImageTiling> tilings{VK_IMAGE_TILING_OPTIMAL};
  bool copiesReferences = true;  // otherwise no image is both a reference and a transfer's source

  bool ignoresLayers = false;
  bool needsEveryLayer = false;  // a DPB image needs a layer for every possible slot
  bool needsMappableBitstream = false;
  uint32_t minSessionSide = 0;
};

// Aborts if the description has an unknown word.
Model modelOf(const std::string& description);

}  // namespace pxc::test::mock
