// H.265 through Vulkan Video.
#include "vk/video/decoder.h"

#include "codec/h265/follower.h"
#include "vk/video/decode_queue.h"
#include "vk/video/h265/parameters.h"
#include "vk/video/h265/profile.h"

namespace pxc::vk {
namespace {

class H265Decoder : public h265::Decoder {
 public:
  explicit H265Decoder(const Device& device)
      : device_(device),
        main_(device.physical(), videoFamilyFor(h265::kCodec, device), kNv12),
        queue_(device, main_) {}

  void checkDecodes(const h265::Sps& sps) override {
    profileFor(sps.format.sampling).checkFits(sps.format.codedSize, sps.slotCount());
  }
  std::unique_ptr<Buffer> allocatePlanes(const PictureFormat& format) override {
    return queue_.allocatePlanes(format);
  }
  void expect(Sampling sampling) override { expected_ = &profileFor(sampling); }
  Bitstream nextBitstream(uint64_t size) override { return queue_.nextBitstream(*expected_, size); }

  void start(const h265::CodedPicture& picture, std::span<const uint32_t> sliceOffsets,
             Memory planes) override {
    const bool changesParameters = picture.sps != sps_ || picture.pps != pps_;
    if (queue_.prepare(picture.sps->format, picture.sps->slotCount(), changesParameters) ||
        changesParameters) {
      sps_.reset();
      queue_.session().setParameters(
          &H265Parameters(*picture.sps, *picture.pps, expected_->maxLevel()).info());
      sps_ = picture.sps;
      pps_ = picture.pps;
    }
    StdVideoDecodeH265PictureInfo standard = stdVideoOf(picture);
    const VkVideoDecodeH265PictureInfoKHR codec{VK_STRUCTURE_TYPE_VIDEO_DECODE_H265_PICTURE_INFO_KHR, nullptr,
                                                &standard, static_cast<uint32_t>(sliceOffsets.size()),
                                                sliceOffsets.data()};
    DpbSlots<VkVideoDecodeH265DpbSlotInfoKHR, StdVideoDecodeH265ReferenceInfo> slots(
        VK_STRUCTURE_TYPE_VIDEO_DECODE_H265_DPB_SLOT_INFO_KHR);
    for (const h265::Reference& reference : picture.references)
      slots.add(reference.slot, stdVideoOf(reference));
    slots.add(picture.asReference.slot, stdVideoOf(picture.asReference));
    queue_.start(
        [&](Commands& commands, Range bitstream, VkQueryPool status) {
          queue_.session().recordDecoding(commands, {&codec, slots.all()}, bitstream, status);
        },
        planes, sliceOffsets[0] + uint32_t{kStartCode.size()} + picture.headerSize);
  }

  bool finish() override { return queue_.finish(); }
  bool reportsDamage() const override { return queue_.reportsDamage(); }

 private:
  const H265Profile& profileFor(Sampling sampling) {
    if (sampling == kNv12) return main_;
    return main10_ ? *main10_ : main10_.emplace(device_.physical(), *device_.videoFamily(), sampling);
  }

  const Device& device_;
  H265Profile main_;
  std::optional<H265Profile> main10_;  // made when it is first needed, since a decoder may lack it
  const H265Profile* expected_ = &main_;
  DecodeQueue queue_;
  // These are the session's parameters.
  std::shared_ptr<const h265::Sps> sps_;
  std::shared_ptr<const h265::Pps> pps_;
};

}  // namespace

std::unique_ptr<h265::Decoder> createH265Decoder(const Device& device) {
  return std::make_unique<H265Decoder>(device);
}

std::string describeH265Decoder(const PhysicalDevice& physical, const VideoFamily& family) {
  std::string summary = "H.265 up to Main profile and " + H265Profile(physical, family, kNv12).describeWay();
  bestEffort([&] {
    summary = "H.265 up to Main 10 profile and " + H265Profile(physical, family, kP010).describeWay();
  });
  return summary;
}

}  // namespace pxc::vk
