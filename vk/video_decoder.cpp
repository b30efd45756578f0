// H.264 through Vulkan Video. The host's waits order the two queues, so there are no semaphores.
#include "vk/video_decoder.h"

#include "vk/video_session.h"

namespace pxc::vk {
namespace {

class QueueVideoDecoder : public VideoDecoder {
 public:
  explicit QueueVideoDecoder(const Device& device)
      : device_(device),
        profile_(device.physical()),
        decoding_(device, device.videoQueue().value()),
        copying_(device) {
    if (!device.physical().videoFamily()->reportsStatus) return;
    const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .pNext = &profile_.info(),
                                     .queryType = VK_QUERY_TYPE_RESULT_STATUS_ONLY_KHR,
                                     .queryCount = 1};
    status_ = device.make(device->vkCreateQueryPool, device->vkDestroyQueryPool, info,
                          "ask for the decoder's status");
  }

  ~QueueVideoDecoder() override {
    bestEffort([&] { decoding_.wait(); });
  }

  void checkDecodes(const h264::Sps& sps) const override { profile_.checkDecodes(sps); }

  Bitstream nextBitstream(uint64_t size) override {
    nextSize_ = roundUp(size, std::max<uint64_t>(4, profile_.limits().minBitstreamBufferSizeAlignment));
    if (!next_ || next_->size() < nextSize_) {
      next_.reset();
      next_ =
          std::make_unique<DeviceBuffer>(device_, roundUp(nextSize_ + nextSize_ / 4, kMiB), profile_.list());
    }
    return {next_->memory(), nextSize_};
  }

  void start(const h264::CodedPicture& picture, std::span<const uint32_t> sliceOffsets) override {
    if (!session_ || !session_->suits(*picture.sps)) {
      checkDecodes(*picture.sps);
      session_.reset();
      session_ = std::make_unique<VideoSession>(device_, profile_, *picture.sps);
    }
    std::swap(current_, next_);
    decoding_.begin();
    session_->recordDecoding(decoding_, picture, {current_->memory(), nextSize_}, sliceOffsets,
                             status_.get());
    decoding_.submit();
  }

  bool finish(Memory planes) override {
    decoding_.wait();
    int32_t status = VK_QUERY_RESULT_STATUS_COMPLETE_KHR;
    if (status_) {
      check(device_->vkGetQueryPoolResults(device_.handle(), status_.get(), 0, 1, sizeof status, &status,
                                           sizeof status,
                                           VK_QUERY_RESULT_WITH_STATUS_BIT_KHR | VK_QUERY_RESULT_WAIT_BIT),
            "read the decoder's status");
    }
    copying_.begin();
    session_->recordCopy(copying_, planes);
    copying_.submitAndWait();
    return status > 0;
  }

 private:
  const Device& device_;
  VideoProfile profile_;
  Commands decoding_;
  Commands copying_;
  Handle<VkQueryPool> status_;
  std::unique_ptr<DeviceBuffer> current_;
  std::unique_ptr<DeviceBuffer> next_;
  uint64_t nextSize_ = 0;
  std::unique_ptr<VideoSession> session_;
};

}  // namespace

std::unique_ptr<VideoDecoder> createVideoDecoder(const Device& device) {
  return std::make_unique<QueueVideoDecoder>(device);
}

}  // namespace pxc::vk
