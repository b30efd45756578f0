#include "vk/video_session.h"

#include "vk/video_parameters.h"

namespace pxc::vk {
namespace {

constexpr VkImageUsageFlags kOutputUses =
    VK_IMAGE_USAGE_VIDEO_DECODE_DST_BIT_KHR | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;

// NVIDIA's driver refuses four references in a session of 64x48.
constexpr uint32_t kSmallestSession = 256;

// The structures that Vulkan chains for each reference.
class ReferenceSlots {
 public:
  // NVIDIA's driver leaves a reference that does not exist out of every list. The standard does so only here.
  explicit ReferenceSlots(const h264::CodedPicture& picture)
      : omitsMissing_(picture.hasBSlices && picture.sps->orderType == 0) {}

  void add(const h264::Reference& reference, const VkVideoPictureResourceInfoKHR& resource) {
    Chain& chain = chains_.at(slots_.size());
    // NOLINTBEGIN(readability-implicit-bool-conversion): bit-fields
    chain.standard = {.flags = {.used_for_long_term_reference = reference.isLongTerm,
                                .is_non_existing = omitsMissing_ && !reference.exists},
                      .FrameNum = static_cast<uint16_t>(reference.number),
                      .PicOrderCnt = {reference.order[0], reference.order[1]}};
    // NOLINTEND(readability-implicit-bool-conversion)
    chain.codec = {VK_STRUCTURE_TYPE_VIDEO_DECODE_H264_DPB_SLOT_INFO_KHR, nullptr, &chain.standard};
    chain.resource = resource;
    slots_.push_back({VK_STRUCTURE_TYPE_VIDEO_REFERENCE_SLOT_INFO_KHR, &chain.codec,
                      static_cast<int32_t>(reference.slot), &chain.resource});
  }
  std::vector<VkVideoReferenceSlotInfoKHR> slots() const { return slots_; }

 private:
  struct Chain {
    StdVideoDecodeH264ReferenceInfo standard;
    VkVideoDecodeH264DpbSlotInfoKHR codec;
    VkVideoPictureResourceInfoKHR resource;
  };
  bool omitsMissing_;
  std::array<Chain, h264::kMaxReferences + 1> chains_{};
  std::vector<VkVideoReferenceSlotInfoKHR> slots_;
};

StdVideoDecodeH264PictureInfo standardOf(const h264::CodedPicture& picture) {
  // NOLINTBEGIN(readability-implicit-bool-conversion): bit-fields
  return {.flags = {.is_intra = picture.isIntra,
                    .IdrPicFlag = picture.isIdr,
                    .is_reference = picture.isReference},
          .seq_parameter_set_id = static_cast<uint8_t>(picture.sps->id),
          .pic_parameter_set_id = static_cast<uint8_t>(picture.pps->id),
          .frame_num = static_cast<uint16_t>(picture.frameNumber),
          .idr_pic_id = static_cast<uint16_t>(picture.idrId),
          .PicOrderCnt = {picture.order[0], picture.order[1]}};
  // NOLINTEND(readability-implicit-bool-conversion)
}

VkImageSubresourceRange layersOf(uint32_t first, uint32_t count) {
  return {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, first, count};
}

}  // namespace

VideoSession::VideoSession(const Device& device, const VideoProfile& profile, const h264::Sps& sps)
    : device_(device),
      profile_(profile),
      size_(sps.codedSize()),
      slotCount_(sps.slotCount()),
      references_(makePictures(
          slotCount_,
          VK_IMAGE_USAGE_VIDEO_DECODE_DPB_BIT_KHR | (profile.outputIsReference() ? kOutputUses : 0),
          VK_IMAGE_LAYOUT_VIDEO_DECODE_DPB_KHR)) {
  if (!profile.outputIsReference())
    output_ = makePictures(1, kOutputUses, VK_IMAGE_LAYOUT_VIDEO_DECODE_DST_KHR);
  const VkVideoSessionCreateInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_VIDEO_SESSION_CREATE_INFO_KHR,
      .queueFamilyIndex = device.videoQueue()->family,
      .pVideoProfile = &profile.info(),
      .pictureFormat = VideoProfile::kFormat,
      .maxCodedExtent = {std::max(size_.width, kSmallestSession), std::max(size_.height, kSmallestSession)},
      .referencePictureFormat = VideoProfile::kFormat,
      .maxDpbSlots = slotCount_,
      .maxActiveReferencePictures = slotCount_ - 1,
      .pStdHeaderVersion = &profile.limits().stdHeaderVersion};
  session_ = device.make(device->vkCreateVideoSessionKHR, device->vkDestroyVideoSessionKHR, info,
                         "start its video decoder");
  bindMemory();
}

void VideoSession::bindMemory() {
  const auto needs = listOf<VkVideoSessionMemoryRequirementsKHR>(
      std::bind_front(device_->vkGetVideoSessionMemoryRequirementsKHR, device_.handle(), session_.get()),
      {VK_STRUCTURE_TYPE_VIDEO_SESSION_MEMORY_REQUIREMENTS_KHR});
  std::vector<VkBindVideoSessionMemoryInfoKHR> bindings;
  for (const VkVideoSessionMemoryRequirementsKHR& need : needs) {
    memory_.push_back(allocate(device_, need.memoryRequirements, Placement::DecoderState));
    bindings.push_back({VK_STRUCTURE_TYPE_BIND_VIDEO_SESSION_MEMORY_INFO_KHR, nullptr, need.memoryBindIndex,
                        memory_.back().get(), 0, need.memoryRequirements.size});
  }
  if (bindings.empty()) return;
  check(device_->vkBindVideoSessionMemoryKHR(device_.handle(), session_.get(),
                                             static_cast<uint32_t>(bindings.size()), bindings.data()),
        "give its video decoder memory");
}

VideoSession::Pictures VideoSession::makePictures(uint32_t count, VkImageUsageFlags uses,
                                                  VkImageLayout layout) const {
  VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                         .pNext = &profile_.list(),
                         .imageType = VK_IMAGE_TYPE_2D,
                         .format = VideoProfile::kFormat,
                         .extent = {size_.width, size_.height, 1},
                         .mipLevels = 1,
                         .arrayLayers = count,
                         .samples = VK_SAMPLE_COUNT_1_BIT,
                         .usage = uses};
  device_.shareAmongQueues(info);
  Pictures pictures{.layout = layout};
  pictures.image =
      device_.make(device_->vkCreateImage, device_->vkDestroyImage, info, "make the video's pictures");
  pictures.memory = allocateFor(device_, pictures.image.get());
  const VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                   .image = pictures.image.get(),
                                   .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                   .format = VideoProfile::kFormat,
                                   .subresourceRange = layersOf(0, count)};
  pictures.view =
      device_.make(device_->vkCreateImageView, device_->vkDestroyImageView, view, "make an image view");
  return pictures;
}

VkVideoPictureResourceInfoKHR VideoSession::resource(const Pictures& pictures, uint32_t layer) const {
  return {.sType = VK_STRUCTURE_TYPE_VIDEO_PICTURE_RESOURCE_INFO_KHR,
          .codedExtent = {size_.width, size_.height},
          .baseArrayLayer = layer,
          .imageViewBinding = pictures.view.get()};
}

void VideoSession::recordDecoding(Commands& commands, const h264::CodedPicture& picture, Range bitstream,
                                  std::span<const uint32_t> sliceOffsets, VkQueryPool status) {
  const bool isFirst = !parameters_;
  if (!hasParametersOf(picture)) {
    parameters_ = makeVideoParameters(device_, session_.get(), *picture.sps, *picture.pps);
    sps_ = picture.sps;
    pps_ = picture.pps;
  }
  if (isFirst) {
    commands.changeLayout(references_.image.get(), VK_IMAGE_LAYOUT_UNDEFINED, references_.layout,
                          layersOf(0, slotCount_));
    if (output_) commands.changeLayout(output_->image.get(), VK_IMAGE_LAYOUT_UNDEFINED, output_->layout);
  }
  outputLayer_ = output_ ? 0 : picture.itself.slot;

  ReferenceSlots chains(picture);
  for (const h264::Reference& reference : picture.references)
    chains.add(reference, resource(references_, reference.slot));
  chains.add(picture.itself, resource(references_, picture.itself.slot));
  const std::vector<VkVideoReferenceSlotInfoKHR> slots = chains.slots();
  // The picture's own image is bound with no slot, which decoding then gives it.
  std::vector<VkVideoReferenceSlotInfoKHR> bound = slots;
  bound.back().slotIndex = -1;

  const VkVideoBeginCodingInfoKHR begin{.sType = VK_STRUCTURE_TYPE_VIDEO_BEGIN_CODING_INFO_KHR,
                                        .videoSession = session_.get(),
                                        .videoSessionParameters = parameters_.get(),
                                        .referenceSlotCount = static_cast<uint32_t>(bound.size()),
                                        .pReferenceSlots = bound.data()};
  const VkVideoCodingControlInfoKHR reset{.sType = VK_STRUCTURE_TYPE_VIDEO_CODING_CONTROL_INFO_KHR,
                                          .flags = VK_VIDEO_CODING_CONTROL_RESET_BIT_KHR};
  const StdVideoDecodeH264PictureInfo standard = standardOf(picture);
  const VkVideoDecodeH264PictureInfoKHR codec{VK_STRUCTURE_TYPE_VIDEO_DECODE_H264_PICTURE_INFO_KHR, nullptr,
                                              &standard, static_cast<uint32_t>(sliceOffsets.size()),
                                              sliceOffsets.data()};
  const VkVideoDecodeInfoKHR decode{.sType = VK_STRUCTURE_TYPE_VIDEO_DECODE_INFO_KHR,
                                    .pNext = &codec,
                                    .srcBuffer = bufferOf(bitstream.memory),
                                    .srcBufferOffset = bitstream.memory.offset,
                                    .srcBufferRange = bitstream.size,
                                    .dstPictureResource = resource(output(), outputLayer_),
                                    .pSetupReferenceSlot = &slots.back(),
                                    .referenceSlotCount = static_cast<uint32_t>(picture.references.size()),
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
  const Pictures& from = output();
  const std::array regions = {
      VkBufferImageCopy{.bufferOffset = planes.offset,
                        .imageSubresource = {VK_IMAGE_ASPECT_PLANE_0_BIT, 0, outputLayer_, 1},
                        .imageExtent = {size_.width, size_.height, 1}},
      VkBufferImageCopy{.bufferOffset = planes.offset + uint64_t{size_.width} * size_.height,
                        .imageSubresource = {VK_IMAGE_ASPECT_PLANE_1_BIT, 0, outputLayer_, 1},
                        .imageExtent = {size_.width / 2, size_.height / 2, 1}}};
  constexpr VkImageLayout kSource = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
  commands.stage("planes");
  commands.changeLayout(from.image.get(), from.layout, kSource, layersOf(outputLayer_, 1));
  device_->vkCmdCopyImageToBuffer(commands.handle(), from.image.get(), kSource, bufferOf(planes),
                                  regions.size(), regions.data());
  commands.changeLayout(from.image.get(), kSource, from.layout, layersOf(outputLayer_, 1));
}

}  // namespace pxc::vk
