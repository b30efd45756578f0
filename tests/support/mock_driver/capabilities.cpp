// What the mock's physical device says of itself.
#include <cstring>

#include "tests/support/mock_driver/layer.h"

namespace pxc::test::mock {
namespace {

constexpr VkImageUsageFlags kReferenceUse = VK_IMAGE_USAGE_VIDEO_DECODE_DPB_BIT_KHR;
constexpr VkImageUsageFlags kOutputUse = VK_IMAGE_USAGE_VIDEO_DECODE_DST_BIT_KHR;
constexpr VkVideoCapabilityFlagsKHR kSeparate = VK_VIDEO_CAPABILITY_SEPARATE_REFERENCE_IMAGES_BIT_KHR;

VkExtensionProperties extensionNamed(std::string_view name, uint32_t version = 1) {
  VkExtensionProperties extension{.specVersion = version};
  name.copy(extension.extensionName, sizeof extension.extensionName - 1);
  return extension;
}

// Any real GPU is hidden.
VkResult listDevices(VkInstance instance, uint32_t* count, VkPhysicalDevice* out) {
  std::vector<VkPhysicalDevice> devices(64);
  auto found = static_cast<uint32_t>(devices.size());
  const VkResult result = PXC_NEXT(vkEnumeratePhysicalDevices, instance)(instance, &found, devices.data());
  if (result != VK_SUCCESS) return result;
  devices.resize(found);
  std::erase_if(devices, [&](VkPhysicalDevice device) {
    VkPhysicalDeviceProperties real{};
    PXC_NEXT(vkGetPhysicalDeviceProperties, instance)(device, &real);
    return real.vendorID != VK_VENDOR_ID_MESA;
  });
  return enumerate(devices, count, out);
}

void getProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  PXC_NEXT(vkGetPhysicalDeviceProperties, device)(device, properties);
  properties->vendorID = model().vendor;
  properties->driverVersion = model().version;
  properties->deviceType = model().type;
  properties->deviceName[model().name.copy(properties->deviceName, sizeof properties->deviceName - 1)] = 0;
}

template <typename T>
void fillIn(void* chain, VkStructureType type, std::optional<T> value) {
  T* wanted = findIn<T>(chain, type);
  if (wanted == nullptr || !value) return;
  value->sType = type;
  value->pNext = wanted->pNext;
  *wanted = *value;
}

void getProperties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2* properties) {
  PXC_NEXT(vkGetPhysicalDeviceProperties2, device)(device, properties);
  getProperties(device, &properties->properties);
  fillIn<VkPhysicalDeviceDriverProperties>(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES,
                                           {{.driverID = model().driver}});
  fillIn(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT, model().drm);
  fillIn(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT, model().pci);
}

VkResult listExtensions(VkPhysicalDevice device, const char* layer, uint32_t* count,
                        VkExtensionProperties* out) {
  const auto list = PXC_NEXT(vkEnumerateDeviceExtensionProperties, device);
  if (layer != nullptr) return list(device, layer, count, out);
  uint32_t found = 0;
  list(device, nullptr, &found, nullptr);
  std::vector<VkExtensionProperties> extensions(found);
  list(device, nullptr, &found, extensions.data());
  for (const auto& [name, isOffered] :
       {std::pair<const char*, bool>{VK_KHR_VIDEO_QUEUE_EXTENSION_NAME, model().hasDecoder},
        {VK_KHR_VIDEO_DECODE_QUEUE_EXTENSION_NAME, model().hasDecoder},
        {VK_KHR_VIDEO_DECODE_H264_EXTENSION_NAME, model().hasDecoder && model().hasH264},
        {VK_KHR_VIDEO_DECODE_H265_EXTENSION_NAME, model().hasDecoder && model().hasH265},
        {VK_EXT_MEMORY_BUDGET_EXTENSION_NAME, true},
        {VK_EXT_PHYSICAL_DEVICE_DRM_EXTENSION_NAME, model().drm.has_value()},
        {VK_EXT_PCI_BUS_INFO_EXTENSION_NAME, model().pci.has_value()}}) {
    if (isOffered) extensions.push_back(extensionNamed(name));
  }
  return enumerate(extensions, count, out);
}

std::vector<VkQueueFamilyProperties> familiesOf(VkPhysicalDevice device) {
  std::vector<VkQueueFamilyProperties> families(1);
  uint32_t count = 1;
  PXC_NEXT(vkGetPhysicalDeviceQueueFamilyProperties, device)(device, &count, families.data());
  VkQueueFlags flags = VK_QUEUE_VIDEO_DECODE_BIT_KHR;
  if (model().videoQueueCopies) flags |= VK_QUEUE_TRANSFER_BIT;
  if (model().hasDecoder) families.push_back({flags, 1, 0, {1, 1, 1}});
  return families;
}

void listFamilies(VkPhysicalDevice device, uint32_t* count, VkQueueFamilyProperties* out) {
  enumerate(familiesOf(device), count, out);
}

void listFamilies2(VkPhysicalDevice device, uint32_t* count, VkQueueFamilyProperties2* out) {
  enumerate(familiesOf(device), count, out, &VkQueueFamilyProperties2::queueFamilyProperties);
  if (out == nullptr || *count <= kVideoFamily) return;
  fillIn<VkQueueFamilyVideoPropertiesKHR>(&out[kVideoFamily],
                                          VK_STRUCTURE_TYPE_QUEUE_FAMILY_VIDEO_PROPERTIES_KHR,
                                          {{.videoCodecOperations = kH264 | kH265}});
  fillIn<VkQueueFamilyQueryResultStatusPropertiesKHR>(
      &out[kVideoFamily], VK_STRUCTURE_TYPE_QUEUE_FAMILY_QUERY_RESULT_STATUS_PROPERTIES_KHR,
      {{.queryResultStatusSupport = model().status != Status::None ? VK_TRUE : VK_FALSE}});
}

void getMemory(VkPhysicalDevice /*device*/, VkPhysicalDeviceMemoryProperties* out) {
  *out = memoryProperties();
}

void getMemory2(VkPhysicalDevice /*device*/, VkPhysicalDeviceMemoryProperties2* out) {
  out->memoryProperties = memoryProperties();
  const auto& heaps = out->memoryProperties.memoryHeaps;
  fillIn<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(
      out, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT,
      {{.heapBudget = {heaps[0].size, heaps[1].size, heaps[2].size / 2},
        .heapUsage = {0, 0, model().bar == Bar::OverBudget ? heaps[2].size / 2 : 0}}});
}

VkResult getVideoCapabilities(VkPhysicalDevice /*device*/, const VkVideoProfileInfoKHR* info,
                              VkVideoCapabilitiesKHR* out) {
  const auto [codec, isTenBit] = profileOf(*info);
  require(model().hasDecoder && (codec == kH265 ? model().hasH265 : model().hasH264),
          "there is no such decoder to ask about");
  if (isTenBit && !model().hasMain10) return VK_ERROR_VIDEO_PROFILE_FORMAT_NOT_SUPPORTED_KHR;
  fillIn<VkVideoCapabilitiesKHR>(
      out, VK_STRUCTURE_TYPE_VIDEO_CAPABILITIES_KHR,
      {{.flags = model().separatesReferences ? kSeparate : 0,
        .minBitstreamBufferOffsetAlignment = std::max<VkDeviceSize>(32, model().bitstreamAlignment),
        .minBitstreamBufferSizeAlignment = model().bitstreamAlignment,
        .pictureAccessGranularity = model().granularity,
        .minCodedExtent = model().minExtent,
        .maxCodedExtent = {4096, 4096},
        .maxDpbSlots = 17,
        .maxActiveReferencePictures = 16,
        .stdHeaderVersion =
            extensionNamed(codec == kH265 ? VK_STD_VULKAN_VIDEO_CODEC_H265_DECODE_EXTENSION_NAME
                                          : VK_STD_VULKAN_VIDEO_CODEC_H264_DECODE_EXTENSION_NAME,
                           VK_MAKE_API_VERSION(0, 1, 0, 0))}});
  fillIn<VkVideoDecodeCapabilitiesKHR>(out, VK_STRUCTURE_TYPE_VIDEO_DECODE_CAPABILITIES_KHR,
                                       {{.flags = model().outputs}});
  fillIn<VkVideoDecodeH264CapabilitiesKHR>(out, VK_STRUCTURE_TYPE_VIDEO_DECODE_H264_CAPABILITIES_KHR,
                                           {{.maxLevelIdc = model().maxLevel}});
  fillIn<VkVideoDecodeH265CapabilitiesKHR>(out, VK_STRUCTURE_TYPE_VIDEO_DECODE_H265_CAPABILITIES_KHR,
                                           {{.maxLevelIdc = model().maxH265Level}});
  return VK_SUCCESS;
}

VkResult listVideoFormats(VkPhysicalDevice /*device*/, const VkPhysicalDeviceVideoFormatInfoKHR* info,
                          uint32_t* count, VkVideoFormatPropertiesKHR* out) {
  const std::vector<VkVideoFormatPropertiesKHR> formats =
      videoFormatsFor(info->imageUsage, listedProfileIn(info));
  return formats.empty() ? VK_ERROR_IMAGE_USAGE_NOT_SUPPORTED_KHR : enumerate(formats, count, out);
}

// Only the validation layer makes the format queries below.
bool isVideoFormat(VkFormat format) {
  return format == kNv12Format || format == kP010Format || format == model().referenceFormat;
}

void getFormat(VkPhysicalDevice device, VkFormat format, VkFormatProperties* out) {
  constexpr VkFormatFeatureFlags kFeatures = VK_FORMAT_FEATURE_VIDEO_DECODE_OUTPUT_BIT_KHR |
                                             VK_FORMAT_FEATURE_VIDEO_DECODE_DPB_BIT_KHR |
                                             VK_FORMAT_FEATURE_TRANSFER_SRC_BIT;
  PXC_NEXT(vkGetPhysicalDeviceFormatProperties, device)(device, format, out);
  if (isVideoFormat(format)) *out = {kFeatures, kFeatures, 0};
}

void getFormat2(VkPhysicalDevice device, VkFormat format, VkFormatProperties2* out) {
  PXC_NEXT(vkGetPhysicalDeviceFormatProperties2, device)(device, format, out);
  if (!isVideoFormat(format)) return;
  getFormat(device, format, &out->formatProperties);
  const VkFormatFeatureFlags features = out->formatProperties.optimalTilingFeatures;
  fillIn<VkFormatProperties3>(out, VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3,
                              {{.linearTilingFeatures = features, .optimalTilingFeatures = features}});
}

VkResult getImageFormat(VkPhysicalDevice device, VkFormat format, VkImageType type, VkImageTiling tiling,
                        VkImageUsageFlags usage, VkImageCreateFlags flags, VkImageFormatProperties* out) {
  if (!isVideoFormat(format))
    return PXC_NEXT(vkGetPhysicalDeviceImageFormatProperties, device)(device, format, type, tiling, usage,
                                                                      flags, out);
  *out = {{4096, 4096, 1}, 1, 17, VK_SAMPLE_COUNT_1_BIT, 1U << 31};
  return VK_SUCCESS;
}

VkResult getImageFormat2(VkPhysicalDevice device, const VkPhysicalDeviceImageFormatInfo2* info,
                         VkImageFormatProperties2* out) {
  if (!isVideoFormat(info->format))
    return PXC_NEXT(vkGetPhysicalDeviceImageFormatProperties2, device)(device, info, out);
  return getImageFormat(device, info->format, info->type, info->tiling, info->usage, info->flags,
                        &out->imageFormatProperties);
}

}  // namespace

std::vector<VkVideoFormatPropertiesKHR> videoFormatsFor(VkImageUsageFlags usage, Profile profile) {
  if (model().outputs == kCoincide) usage |= kOutputUse | kReferenceUse;
  const bool isOutput = (usage & kOutputUse) != 0;
  const bool isReference = (usage & kReferenceUse) != 0;
  if (isOutput && isReference && (model().outputs & kCoincide) == 0) return {};
  if (isReference && !model().copiesReferences) usage &= ~VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
  const VkFormat eightBitFormat = isOutput ? model().outputFormat : model().referenceFormat;
  std::vector<VkVideoFormatPropertiesKHR> formats;
  for (const VkImageTiling tiling : model().tilings) {
    formats.push_back({.sType = VK_STRUCTURE_TYPE_VIDEO_FORMAT_PROPERTIES_KHR,
                       .format = profile.isTenBit ? kP010Format : eightBitFormat,
                       .imageType = VK_IMAGE_TYPE_2D,
                       .imageTiling = tiling,
                       .imageUsageFlags = usage});
  }
  return formats;
}

Replacements capabilityFunctions() {
  return {PXC_REPLACED(vkEnumeratePhysicalDevices, listDevices),
          PXC_REPLACED(vkEnumerateDeviceExtensionProperties, listExtensions),
          PXC_REPLACED(vkGetPhysicalDeviceProperties, getProperties),
          PXC_REPLACED(vkGetPhysicalDeviceProperties2, getProperties2),
          PXC_REPLACED(vkGetPhysicalDeviceQueueFamilyProperties, listFamilies),
          PXC_REPLACED(vkGetPhysicalDeviceQueueFamilyProperties2, listFamilies2),
          PXC_REPLACED(vkGetPhysicalDeviceMemoryProperties, getMemory),
          PXC_REPLACED(vkGetPhysicalDeviceMemoryProperties2, getMemory2),
          PXC_REPLACED(vkGetPhysicalDeviceVideoCapabilitiesKHR, getVideoCapabilities),
          PXC_REPLACED(vkGetPhysicalDeviceVideoFormatPropertiesKHR, listVideoFormats),
          PXC_REPLACED(vkGetPhysicalDeviceFormatProperties, getFormat),
          PXC_REPLACED(vkGetPhysicalDeviceFormatProperties2, getFormat2),
          PXC_REPLACED(vkGetPhysicalDeviceImageFormatProperties, getImageFormat),
          PXC_REPLACED(vkGetPhysicalDeviceImageFormatProperties2, getImageFormat2)};
}

}  // namespace pxc::test::mock
