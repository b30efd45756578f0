// Authenticates, decrypts and applies each update in one submission. Only ciphertext is uploaded, and only a
// verdict is read back.
#pragma once

#include <deque>

#include "vk/cipher/ciphers.h"
#include "vk/desktop/small_update.h"
#include "vk/sealed_upload.h"

namespace pxc::vk {

class VulkanDesktop : public DesktopDecoder {
 public:
  VulkanDesktop(const Device& device, Ciphers& ciphers, uint32_t maxInFlight);
  ~VulkanDesktop() override;

  bool isReadyFor(const Picture& update) const override;
  void submit(const SealedPayload& payload, const Picture& update, bool standsAlone) override;
  std::optional<Result> retire(bool wait) override;

  pxc_vulkan_desktop handles() const;
  // Makes the next update wait for the timeline point.
  void follow(TimelinePoint point) { awaited_ = point; }

 private:
  // The resources that one update owns while it is in flight.
  struct Slot {
    Slot(const Device& device, PipelineCache& pipelines);

    Commands commands;
    Records records;
    SealedUpload upload;
    SmallUpdate small;
    GrowingBuffer planes;
    DeviceBuffer verdict;
    std::unique_ptr<Image> resized;
  };

  // The slots are used in turn.
  size_t slotNumber(uint64_t submission) const { return submission % slots_.size(); }
  bool imageFits(const Picture& update) const { return image_ && image_->size() == update.size; }
  void recordOrder(Slot& slot, bool drawing);
  void recordStages(Slot& slot, const SealedPayload& payload, const Picture& update,
                    std::span<const Tile> tiles, bool followsLatest);

  const Device& device_;
  Ciphers& ciphers_;
  Handle<VkSemaphore> timeline_;
  DesktopStages stages_;
  Pipeline orderStage_;
  DeviceBuffer order_;
  Image cursor_;
  std::unique_ptr<Image> image_;
  std::deque<Slot> slots_;
  uint64_t submitted_ = 0;
  uint64_t retired_ = 0;
  TimelinePoint awaited_;
};

}  // namespace pxc::vk
