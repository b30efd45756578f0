// A Vulkan video session and its pictures, for streams of one size and count of references.
#pragma once

#include "vk/video/images.h"

namespace pxc::vk {

class VideoSession : public NonCopyable {
 public:
  VideoSession(const Device& device, const VideoProfile& profile, const h264::Sps& sps);

  bool suits(const h264::Sps& sps) const { return sps.codedSize() == size_ && sps.slotCount() <= slotCount_; }
  bool hasParametersOf(const h264::CodedPicture& picture) const {
    return picture.sps == sps_ && picture.pps == pps_;
  }
  // Records for the video queue. If the parameter sets change, none of this session's work may be running.
  // `status` may be null.
  void recordDecoding(Commands& commands, const h264::CodedPicture& picture, Range bitstream,
                      std::span<const uint32_t> sliceOffsets, VkQueryPool status);
  // Copies the most recently decoded picture.
  void recordCopy(Commands& commands, Memory planes) const;

 private:
  void bindMemory();
  const VideoImages& output() const { return output_ ? *output_ : references_; }

  const Device& device_;
  const VideoProfile& profile_;
  Size size_;
  uint32_t slotCount_;
  VideoImages references_;
  std::optional<VideoImages> output_;
  uint32_t outputIndex_ = 0;
  std::vector<Handle<VkDeviceMemory>> memory_;
  Handle<VkVideoSessionKHR> session_;
  Handle<VkVideoSessionParametersKHR> parameters_;
  std::shared_ptr<const h264::Sps> sps_;
  std::shared_ptr<const h264::Pps> pps_;
};

}  // namespace pxc::vk
