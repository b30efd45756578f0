// H.264 through Vulkan Video.
#include "vk/video/decoder.h"

#include "codec/h264/follower.h"
#include "vk/video/decode_queue.h"
#include "vk/video/forcing.h"
#include "vk/video/h264/gaps.h"
#include "vk/video/h264/parameters.h"
#include "vk/video/h264/profile.h"

namespace pxc::vk {
namespace {

// NVIDIA's driver leaves a non-existing frame out of every reference list. The standard does so only for B
// slices with pic_order_cnt_type 0. A lost frame was in the encoder's lists, so it stays in them.
StdVideoDecodeH264ReferenceInfo referenceInfoOf(const h264::Reference& reference,
                                                const h264::CodedPicture& picture) {
  const bool omitsMissing = picture.hasBSlices && picture.sps->pic_order_cnt_type == 0;
  // NOLINTBEGIN(readability-implicit-bool-conversion): bit-fields
  return {.flags = {.used_for_long_term_reference = reference.isLongTerm,
                    .is_non_existing = omitsMissing && !reference.exists && !reference.isLost},
          .FrameNum = static_cast<uint16_t>(reference.number),
          .PicOrderCnt = {reference.fieldOrderCnts[0], reference.fieldOrderCnts[1]}};
  // NOLINTEND(readability-implicit-bool-conversion)
}

StdVideoDecodeH264PictureInfo pictureInfoOf(const h264::CodedPicture& picture) {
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

class H264Decoder : public h264::Decoder {
 public:
  explicit H264Decoder(const Device& device)
      : profile_(device.physical(), videoFamilyFor(h264::kCodec, device)), queue_(device, profile_) {}

  void checkDecodes(const h264::Sps& sps) const override { profile_.checkDecodes(sps); }
  std::unique_ptr<Buffer> allocatePlanes(const PictureFormat& format) override {
    return queue_.allocatePlanes(format);
  }
  Bitstream nextBitstream(uint64_t size) override { return queue_.nextBitstream(profile_, size); }

  void start(const h264::CodedPicture& picture, std::span<const uint32_t> sliceOffsets,
             Memory planes) override {
    checkDecodes(*picture.sps);
    if (queue_.prepare(picture.sps->format(), picture.sps->slotCount(), !hasParametersOf(picture))) {
      sps_.reset();
      gaps_ = {};
    }
    if (fillsGaps_) {
      for (const GapPicture& copy : gaps_.picturesBefore(picture))
        queue_.decodeAtOnce(copy.slice, recorderOf(copy.coded, std::array{0U}));
    }
    queue_.start(recorderOf(picture, sliceOffsets), planes);
  }

  bool finish() override { return queue_.finish(); }
  bool reportsDamage() const override { return queue_.reportsDamage(); }

 private:
  bool hasParametersOf(const h264::CodedPicture& picture) const {
    return picture.sps == sps_ && picture.pps == pps_;
  }

  DecodeQueue::Recorder recorderOf(const h264::CodedPicture& picture,
                                   std::span<const uint32_t> sliceOffsets) {
    return std::bind_front(&H264Decoder::record, this, std::cref(picture), sliceOffsets);
  }

  void record(const h264::CodedPicture& picture, std::span<const uint32_t> sliceOffsets, Commands& commands,
              Range bitstream, VkQueryPool status) {
    if (!hasParametersOf(picture)) {
      setH264Parameters(queue_.session(), *picture.sps, *picture.pps, profile_.maxLevel());
      sps_ = picture.sps;
      pps_ = picture.pps;
    }
    const StdVideoDecodeH264PictureInfo standard = pictureInfoOf(picture);
    const VkVideoDecodeH264PictureInfoKHR codec{VK_STRUCTURE_TYPE_VIDEO_DECODE_H264_PICTURE_INFO_KHR, nullptr,
                                                &standard, static_cast<uint32_t>(sliceOffsets.size()),
                                                sliceOffsets.data()};
    DpbSlots<VkVideoDecodeH264DpbSlotInfoKHR, StdVideoDecodeH264ReferenceInfo> slots(
        VK_STRUCTURE_TYPE_VIDEO_DECODE_H264_DPB_SLOT_INFO_KHR);
    for (const h264::Reference& reference : picture.references)
      slots.add(reference.slot, referenceInfoOf(reference, picture));
    slots.add(picture.asReference.slot, referenceInfoOf(picture.asReference, picture));
    queue_.session().recordDecoding(commands, {&codec, slots.all()}, bitstream, status);
  }

  H264Profile profile_;
  DecodeQueue queue_;
  bool fillsGaps_ = !isForced(Forced::UnfilledGaps);
  GapFiller gaps_;
  // These are the session's parameters.
  std::shared_ptr<const h264::Sps> sps_;
  std::shared_ptr<const h264::Pps> pps_;
};

}  // namespace

std::unique_ptr<h264::Decoder> createH264Decoder(const Device& device) {
  return std::make_unique<H264Decoder>(device);
}

std::string describeH264Decoder(const PhysicalDevice& physical, const VideoFamily& family) {
  return H264Profile(physical, family).summary();
}

}  // namespace pxc::vk
