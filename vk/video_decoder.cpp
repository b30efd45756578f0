// H.264 through Vulkan Video. The host's waits order the two queues, so there are no semaphores.
#include "vk/video_decoder.h"

#include "vk/video_session.h"

namespace pxc::vk {
namespace {

// What one picture has to itself, from its loading until it is finished.
struct Job {
  Job(const Device& device, const VideoProfile& profile) : commands(device, device.videoQueue().value()) {
    if (!device.physical().videoFamily()->reportsStatus) return;
    const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .pNext = &profile.info(),
                                     .queryType = VK_QUERY_TYPE_RESULT_STATUS_ONLY_KHR,
                                     .queryCount = 1};
    status = device.make(device->vkCreateQueryPool, device->vkDestroyQueryPool, info,
                         "ask for the decoder's status");
  }

  Commands commands;
  Handle<VkQueryPool> status;
  std::unique_ptr<DeviceBuffer> bitstream;
  uint64_t bitstreamSize = 0;
  uint64_t sizeToWipe = 0;  // more, if a longer picture was loaded and then passed over
  std::optional<Memory> planesToFill;
};

class QueueVideoDecoder : public VideoDecoder {
 public:
  explicit QueueVideoDecoder(const Device& device) : device_(device), profile_(device.physical()) {
    for (std::unique_ptr<Job>& job : jobs_) job = std::make_unique<Job>(device, profile_);
    if (!device.physical().videoFamily()->copies) copying_.emplace(device);
  }

  ~QueueVideoDecoder() override {
    for (uint64_t number = finished_; number < started_; ++number)
      bestEffort([&] { waitFor(jobNumbered(number)); });
  }

  void checkDecodes(const h264::Sps& sps) const override { profile_.checkDecodes(sps); }

  std::unique_ptr<Buffer> allocatePlanes(uint64_t size) override {
    return std::make_unique<DeviceBuffer>(device_, size, Placement::Device, nullptr);
  }

  Bitstream nextBitstream(uint64_t size) override {
    Job& job = jobNumbered(started_);
    size = roundUp(size, std::max<uint64_t>(4, profile_.limits().minBitstreamBufferSizeAlignment));
    if (!job.bitstream || job.bitstream->size() < size) {
      job.bitstream.reset();
      job.bitstream = std::make_unique<DeviceBuffer>(device_, roundUp(size + size / 4, kMiB),
                                                     Placement::Bitstream, &profile_.list());
    }
    job.bitstreamSize = size;
    job.sizeToWipe = std::max(job.sizeToWipe, size);
    return {job.bitstream->memory(), size};
  }

  void start(const h264::CodedPicture& picture, std::span<const uint32_t> sliceOffsets,
             Memory planes) override {
    if (copying_ || !session_ || !session_->hasParametersOf(picture)) waitForAll();
    if (!session_ || !session_->suits(*picture.sps)) {
      checkDecodes(*picture.sps);
      session_.reset();
      session_ = std::make_unique<VideoSession>(device_, profile_, *picture.sps);
    }
    Job& job = jobNumbered(started_);
    job.commands.begin();
    session_->recordDecoding(job.commands, picture, {job.bitstream->memory(), job.bitstreamSize},
                             sliceOffsets, job.status.get());
    job.planesToFill = planes;
    if (!copying_) recordAftermath(job.commands, job);
    job.commands.submit();
    ++started_;
  }

  bool finish() override {
    Job& job = jobNumbered(finished_++);
    waitFor(job);
    if (!job.status) return true;
    int32_t status = 0;
    const VkResult result =
        device_->vkGetQueryPoolResults(device_.handle(), job.status.get(), 0, 1, sizeof status, &status,
                                       sizeof status, VK_QUERY_RESULT_WITH_STATUS_BIT_KHR);
    // Only a lost device ends its work and leaves no status, and the picture is not to blame for that.
    check(result == VK_NOT_READY ? VK_ERROR_DEVICE_LOST : result, "read the decoder's status");
    // NVIDIA's has a positive code of its own for a picture whose errors it has concealed.
    return status == VK_QUERY_RESULT_STATUS_COMPLETE_KHR;
  }

 private:
  Job& jobNumbered(uint64_t number) { return *jobs_.at(number % jobs_.size()); }

  void recordAftermath(Commands& commands, Job& job) {
    session_->recordCopy(commands, *std::exchange(job.planesToFill, std::nullopt));
    commands.zero(job.bitstream->memory(), std::exchange(job.sizeToWipe, 0));
  }

  void waitFor(Job& job) {
    job.commands.wait();
    if (!job.planesToFill) return;
    copying_->begin();
    recordAftermath(*copying_, job);
    copying_->submitAndWait();
  }

  void waitForAll() {
    for (uint64_t number = finished_; number < started_; ++number) waitFor(jobNumbered(number));
  }

  const Device& device_;
  VideoProfile profile_;
  std::array<std::unique_ptr<Job>, kMostRunning + 1> jobs_;
  uint64_t started_ = 0;
  uint64_t finished_ = 0;
  // On the main queue, where the video queue cannot copy. Pictures then take turns.
  std::optional<Commands> copying_;
  std::unique_ptr<VideoSession> session_;
};

}  // namespace

std::unique_ptr<VideoDecoder> createVideoDecoder(const Device& device) {
  return std::make_unique<QueueVideoDecoder>(device);
}

}  // namespace pxc::vk
