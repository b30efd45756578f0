// A Vulkan video session and its pictures, for streams of one profile, size and count of references.
#pragma once

#include <deque>

#include "vk/video/images.h"

namespace pxc::vk {

// A picture in the DPB, with its codec's VkVideoDecode...DpbSlotInfoKHR.
struct DpbSlot {
  uint32_t index;
  const void* codecInfo;
};

// Holds the structures that a codec chains to each slot.
template <typename SlotInfo, typename ReferenceInfo>
class DpbSlots : public NonCopyable {
 public:
  explicit DpbSlots(VkStructureType type) : type_(type) {}

  void add(uint32_t index, const ReferenceInfo& standard) {
    infos_.push_back({type_, nullptr, &standards_.emplace_back(standard)});
    slots_.push_back({index, &infos_.back()});
  }
  std::span<const DpbSlot> all() const { return slots_; }

 private:
  VkStructureType type_;
  std::deque<ReferenceInfo> standards_;
  std::deque<SlotInfo> infos_;
  std::vector<DpbSlot> slots_;
};

// What a codec says of one picture. `codecInfo` is its VkVideoDecode...PictureInfoKHR.
struct DecodeOperation {
  const void* codecInfo;
  std::span<const DpbSlot> slots;  // the references, and then the picture itself
};

class VideoSession : public NonCopyable {
 public:
  VideoSession(const Device& device, const VideoProfile& profile, const PictureFormat& format,
               uint32_t slotCount);

  bool suits(const VideoProfile& profile, Size codedSize, uint32_t slotCount) const {
    return &profile == &profile_ && codedSize == size_ && slotCount <= slotCount_;
  }
  // Takes the codec's VkVideoDecode...SessionParametersCreateInfoKHR. None of this session's work may be
  // running.
  void setParameters(const void* codecInfo);
  // Records for the video queue. `status` may be null.
  void recordDecoding(Commands& commands, const DecodeOperation& operation, Range bitstream,
                      VkQueryPool status);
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
  bool hasBegun_ = false;
  std::vector<Handle<VkDeviceMemory>> memory_;
  Handle<VkVideoSessionKHR> session_;
  Handle<VkVideoSessionParametersKHR> parameters_;
};

}  // namespace pxc::vk
