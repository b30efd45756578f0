#include "vk/video/session.h"

#include "vk/video/parameters.h"

namespace pxc::vk {
namespace {

// The structures that Vulkan chains for each reference.
class ReferenceSlots {
 public:
  // NVIDIA's driver leaves a non-existing frame out of every reference list. The standard does so only for B
  // slices with pic_order_cnt_type 0. A lost frame was in the encoder's lists, so it stays in them.
  explicit ReferenceSlots(const h264::CodedPicture& picture)
      : omitsMissing_(picture.hasBSlices && picture.sps->pic_order_cnt_type == 0) {}

  void add(const h264::Reference& reference, const VkVideoPictureResourceInfoKHR& resource) {
    Chain& chain = chains_.at(slots_.size());
    // NOLINTBEGIN(readability-implicit-bool-conversion): bit-fields
    chain.standard = {.flags = {.used_for_long_term_reference = reference.isLongTerm,
                                .is_non_existing = omitsMissing_ && !reference.exists && !reference.isLost},
                      .FrameNum = static_cast<uint16_t>(reference.number),
                      .PicOrderCnt = {reference.fieldOrderCnts[0], reference.fieldOrderCnts[1]}};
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

StdVideoDecodeH264PictureInfo stdVideoOf(const h264::CodedPicture& picture) {
  // NOLINTBEGIN(readability-implicit-bool-conversion): bit-fields
  return {.flags = {.is_intra = picture.isIntra,
                    .IdrPicFlag = picture.isIdr,
                    .is_reference = picture.isReference},
          .seq_parameter_set_id = static_cast<uint8_t>(picture.sps->seq_parameter_set_id),
          .pic_parameter_set_id = static_cast<uint8_t>(picture.pps->pic_parameter_set_id),
          .frame_num = static_cast<uint16_t>(picture.frame_num),
          .idr_pic_id = static_cast<uint16_t>(picture.idr_pic_id),
          .PicOrderCnt = {picture.fieldOrderCnts[0], picture.fieldOrderCnts[1]}};
  // NOLINTEND(readability-implicit-bool-conversion)
}

// NVIDIA's driver refuses four references in a session of 64x48. Other drivers lay out their DPB by this
// size.
VkExtent2D sessionExtent(const VideoProfile& profile, Size size) {
  const uint32_t minSide = profile.driver() == VK_DRIVER_ID_NVIDIA_PROPRIETARY ? 256 : 0;
  return {std::max(size.width, minSide), std::max(size.height, minSide)};
}

}  // namespace

VideoSession::VideoSession(const Device& device, const VideoProfile& profile, const h264::Sps& sps)
    : device_(device),
      profile_(profile),
      size_(sps.codedSize()),
      slotCount_(sps.slotCount()),
      references_(device, profile, profile.referenceFormat(), sps.format(), slotCount_) {
  if (profile.distinctOutput()) output_.emplace(device, profile, *profile.distinctOutput(), sps.format(), 1);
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

void VideoSession::recordDecoding(Commands& commands, const h264::CodedPicture& picture, Range bitstream,
                                  std::span<const uint32_t> sliceOffsets, VkQueryPool status) {
  const bool isFirst = !parameters_;
  if (!hasParametersOf(picture)) {
    parameters_ =
        makeVideoParameters(device_, session_.get(), *picture.sps, *picture.pps, profile_.maxLevel());
    sps_ = picture.sps;
    pps_ = picture.pps;
  }
  if (isFirst) {
    references_.recordFirstLayout(commands);
    if (output_) output_->recordFirstLayout(commands);
  }
  outputIndex_ = output_ ? 0 : picture.asReference.slot;

  ReferenceSlots chains(picture);
  for (const h264::Reference& reference : picture.references)
    chains.add(reference, references_.resource(reference.slot));
  chains.add(picture.asReference, references_.resource(picture.asReference.slot));
  const std::vector<VkVideoReferenceSlotInfoKHR> slots = chains.slots();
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
  const StdVideoDecodeH264PictureInfo standard = stdVideoOf(picture);
  const VkVideoDecodeH264PictureInfoKHR codec{VK_STRUCTURE_TYPE_VIDEO_DECODE_H264_PICTURE_INFO_KHR, nullptr,
                                              &standard, static_cast<uint32_t>(sliceOffsets.size()),
                                              sliceOffsets.data()};
  const VkVideoDecodeInfoKHR decode{.sType = VK_STRUCTURE_TYPE_VIDEO_DECODE_INFO_KHR,
                                    .pNext = &codec,
                                    .srcBuffer = bufferOf(bitstream.memory),
                                    .srcBufferOffset = bitstream.memory.offset,
                                    .srcBufferRange = bitstream.size,
                                    .dstPictureResource = output().resource(outputIndex_),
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
  output().recordCopy(commands, outputIndex_, planes);
}

}  // namespace pxc::vk
