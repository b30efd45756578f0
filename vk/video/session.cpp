#include "vk/video/session.h"

namespace pxc::vk {
namespace {

// NVIDIA's driver refuses four references in a session of 64x48. Other drivers lay out their DPB by this
// size.
VkExtent2D sessionExtent(const VideoProfile& profile, Size size) {
  const uint32_t minSide = profile.driver() == VK_DRIVER_ID_NVIDIA_PROPRIETARY ? 256 : 0;
  return {std::max(size.width, minSide), std::max(size.height, minSide)};
}

}  // namespace

VideoSession::VideoSession(const Device& device, const VideoProfile& profile, const PictureFormat& format,
                           uint32_t slotCount)
    : device_(device),
      profile_(profile),
      size_(format.codedSize),
      slotCount_(slotCount),
      references_(device, profile, profile.referenceFormat(), format, slotCount_) {
  if (profile.distinctOutput()) output_.emplace(device, profile, *profile.distinctOutput(), format, 1);
  const VkVideoSessionCreateInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_VIDEO_SESSION_CREATE_INFO_KHR,
      .queueFamilyIndex = device.videoQueue()->family,
      .pVideoProfile = &profile.info(),
      .pictureFormat = profile.distinctOutput().value_or(profile.referenceFormat()).format,
      .maxCodedExtent = sessionExtent(profile, size_),
      .referencePictureFormat = profile.referenceFormat().format,
      .maxDpbSlots = slotCount_,
      .maxActiveReferencePictures = slotCount_ - 1,
      .pStdHeaderVersion = &profile.limits().stdHeaderVersion};
  session_ = device.make(device->vkCreateVideoSessionKHR, device->vkDestroyVideoSessionKHR, info,
                         "start its video decoder");
  bindMemory();
}

void VideoSession::bindMemory() {
  const auto requirements = listOf<VkVideoSessionMemoryRequirementsKHR>(
      std::bind_front(device_->vkGetVideoSessionMemoryRequirementsKHR, device_.handle(), session_.get()),
      {VK_STRUCTURE_TYPE_VIDEO_SESSION_MEMORY_REQUIREMENTS_KHR});
  std::vector<VkBindVideoSessionMemoryInfoKHR> bindings;
  for (const VkVideoSessionMemoryRequirementsKHR& requirement : requirements) {
    memory_.push_back(allocate(device_, requirement.memoryRequirements, Placement::DecoderState));
    bindings.push_back({VK_STRUCTURE_TYPE_BIND_VIDEO_SESSION_MEMORY_INFO_KHR, nullptr,
                        requirement.memoryBindIndex, memory_.back().get(), 0,
                        requirement.memoryRequirements.size});
  }
  if (bindings.empty()) return;
  check(device_->vkBindVideoSessionMemoryKHR(device_.handle(), session_.get(),
                                             static_cast<uint32_t>(bindings.size()), bindings.data()),
        "give its video decoder memory");
}

void VideoSession::setParameters(const void* codecInfo) {
  const VkVideoSessionParametersCreateInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_VIDEO_SESSION_PARAMETERS_CREATE_INFO_KHR,
      .pNext = codecInfo,
      .videoSession = session_.get()};
  parameters_ =
      device_.make(device_->vkCreateVideoSessionParametersKHR, device_->vkDestroyVideoSessionParametersKHR,
                   info, "take the video's parameters");
}

void VideoSession::recordDecoding(Commands& commands, const DecodeOperation& operation, Range bitstream,
                                  VkQueryPool status) {
  const bool isFirst = !std::exchange(hasBegun_, true);
  if (isFirst) {
    references_.recordFirstLayout(commands);
    if (output_) output_->recordFirstLayout(commands);
  }
  outputIndex_ = output_ ? 0 : operation.slots.back().index;

  std::vector<VkVideoPictureResourceInfoKHR> resources;
  resources.reserve(operation.slots.size());
  std::vector<VkVideoReferenceSlotInfoKHR> slots;
  for (const auto& [index, codecInfo] : operation.slots) {
    slots.push_back({VK_STRUCTURE_TYPE_VIDEO_REFERENCE_SLOT_INFO_KHR, codecInfo, static_cast<int32_t>(index),
                     &resources.emplace_back(references_.resource(index))});
  }
  // The current picture's image is bound with no slot. The decode operation then activates its slot.
  std::vector<VkVideoReferenceSlotInfoKHR> bound = slots;
  bound.back().slotIndex = -1;

  const VkVideoBeginCodingInfoKHR begin{.sType = VK_STRUCTURE_TYPE_VIDEO_BEGIN_CODING_INFO_KHR,
                                        .videoSession = session_.get(),
                                        .videoSessionParameters = parameters_.get(),
                                        .referenceSlotCount = static_cast<uint32_t>(bound.size()),
                                        .pReferenceSlots = bound.data()};
  const VkVideoCodingControlInfoKHR reset{.sType = VK_STRUCTURE_TYPE_VIDEO_CODING_CONTROL_INFO_KHR,
                                          .flags = VK_VIDEO_CODING_CONTROL_RESET_BIT_KHR};
  const VkVideoDecodeInfoKHR decode{.sType = VK_STRUCTURE_TYPE_VIDEO_DECODE_INFO_KHR,
                                    .pNext = operation.codecInfo,
                                    .srcBuffer = bufferOf(bitstream.memory),
                                    .srcBufferOffset = bitstream.memory.offset,
                                    .srcBufferRange = bitstream.size,
                                    .dstPictureResource = output().resource(outputIndex_),
                                    .pSetupReferenceSlot = &slots.back(),
                                    .referenceSlotCount = static_cast<uint32_t>(slots.size() - 1),
                                    .pReferenceSlots = slots.data()};
  const VkVideoEndCodingInfoKHR end{.sType = VK_STRUCTURE_TYPE_VIDEO_END_CODING_INFO_KHR};

  VkCommandBuffer buffer = commands.handle();
  if (status != VK_NULL_HANDLE) device_->vkCmdResetQueryPool(buffer, status, 0, 1);
  commands.stage("decode");
  device_->vkCmdBeginVideoCodingKHR(buffer, &begin);
  if (isFirst) device_->vkCmdControlVideoCodingKHR(buffer, &reset);
  if (status != VK_NULL_HANDLE) device_->vkCmdBeginQuery(buffer, status, 0, 0);
  device_->vkCmdDecodeVideoKHR(buffer, &decode);
  if (status != VK_NULL_HANDLE) device_->vkCmdEndQuery(buffer, status, 0);
  device_->vkCmdEndVideoCodingKHR(buffer, &end);
}

void VideoSession::recordCopy(Commands& commands, Memory planes) const {
  output().recordCopy(commands, outputIndex_, planes);
}

}  // namespace pxc::vk
