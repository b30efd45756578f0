// H.264 through Vulkan Video. The host's waits order the two queues, so there are no semaphores.
#include "vk/video/decoder.h"

#include "vk/video/forcing.h"
#include "vk/video/gaps.h"
#include "vk/video/session.h"

namespace pxc::vk {
namespace {

// This is the most that vkCmdUpdateBuffer takes.
constexpr uint64_t kMaxWriteSize = 64 * kKiB;

// The resources that one picture uses, from its loading until it is finished.
struct Job {
  Job(const Device& device, const VideoProfile& profile) : commands(device, device.videoQueue().value()) {
    if (!profile.family().reportsStatus) return;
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
  uint64_t sizeToWipe = 0;  // exceeds bitstreamSize if a longer picture was loaded and then skipped
  std::optional<Memory> planesToFill;
};

class QueueVideoDecoder : public h264::Decoder {
 public:
  explicit QueueVideoDecoder(const Device& device) : device_(device), profile_(device.physical()) {
    if (!device.videoQueue())
      fail(PXC_ERROR_UNSUPPORTED, "{} was opened without its video queue",
           device.physical().properties.deviceName);
    for (std::unique_ptr<Job>& job : jobs_) job = std::make_unique<Job>(device, profile_);
  }

  ~QueueVideoDecoder() override {
    for (uint64_t number = finished_; number < started_; ++number)
      bestEffort([&] { waitFor(jobNumbered(number)); });
  }

  void checkDecodes(const h264::Sps& sps) const override { profile_.checkDecodes(sps); }

  std::unique_ptr<Buffer> allocatePlanes(const PictureFormat& format) override {
    return std::make_unique<DeviceBuffer>(device_, format.totalBytes(), Placement::Device, nullptr);
  }

  Bitstream nextBitstream(uint64_t size) override { return makeRoom(jobNumbered(started_), size); }

  void start(const h264::CodedPicture& picture, std::span<const uint32_t> sliceOffsets,
             Memory planes) override {
    // If the main queue must copy the pictures out, or the parameter sets change, earlier pictures finish
    // first.
    if (!profile_.family().copies || !session_ || !session_->hasParametersOf(picture)) waitForAll();
    if (!session_ || !session_->suits(*picture.sps)) {
      checkDecodes(*picture.sps);
      session_.reset();
      session_ = std::make_unique<VideoSession>(device_, profile_, *picture.sps);
      gaps_ = {};
    }
    if (fillsGaps_) {
      for (const GapPicture& copy : gaps_.picturesBefore(picture)) decodeAtOnce(copy);
    }
    Job& job = jobNumbered(started_);
    job.commands.begin();
    session_->recordDecoding(job.commands, picture, {job.bitstream->memory(), job.bitstreamSize},
                             sliceOffsets, job.status.get());
    job.planesToFill = planes;
    if (profile_.family().copies) recordCopyAndWipe(job.commands, job);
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
    // NVIDIA's driver has a positive status code of its own for a picture whose errors it has concealed.
    const bool isComplete = result == VK_SUCCESS && status == VK_QUERY_RESULT_STATUS_COMPLETE_KHR;
    if (!isComplete && result >= VK_SUCCESS && profile_.driver() == VK_DRIVER_ID_NVIDIA_PROPRIETARY &&
        !job.bitstream->isMappable()) {
      fail(PXC_ERROR_UNSUPPORTED,
           "the video decoder of {} needs BAR memory, and none is free; close other programs that use the "
           "GPU, or turn on Resizable BAR",
           device_.physical().properties.deviceName);
    }
    // In any other case, finished work with no status means a lost device, not a damaged picture.
    check(result == VK_NOT_READY ? VK_ERROR_DEVICE_LOST : result, "read the decoder's status");
    return isComplete;
  }

  // Vulkan does not promise that the status reports damage, and ANV's is always "complete".
  bool reportsDamage() const override {
    return profile_.family().reportsStatus && profile_.driver() == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
  }

 private:
  Job& jobNumbered(uint64_t number) { return *jobs_.at(number % jobs_.size()); }

  Commands& mainCommands() { return mainCommands_ ? *mainCommands_ : mainCommands_.emplace(device_); }

  Bitstream makeRoom(Job& job, uint64_t size) {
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

  // A gap picture's slice is no secret and its planes are never shown, so it needs no wipe and no copy.
  void decodeAtOnce(const GapPicture& picture) {
    waitForAll();
    if (!gapJob_) gapJob_.emplace(device_, profile_);
    const auto [memory, size] = makeRoom(*gapJob_, picture.slice.size());
    Bytes padded = picture.slice;
    padded.resize(size);
    Commands& writing = mainCommands();
    writing.begin();
    for (uint64_t at = 0; at < size; at += kMaxWriteSize)
      writing.write(memory + at, ByteView(padded).subspan(at, std::min(size - at, kMaxWriteSize)));
    writing.submitAndWait();
    gapJob_->commands.begin();
    session_->recordDecoding(gapJob_->commands, picture.coded, {memory, size}, std::array{0U},
                             VK_NULL_HANDLE);
    gapJob_->commands.submitAndWait();
  }

  void recordCopyAndWipe(Commands& commands, Job& job) {
    session_->recordCopy(commands, *std::exchange(job.planesToFill, std::nullopt));
    commands.zero(job.bitstream->memory(), std::exchange(job.sizeToWipe, 0));
  }

  void waitFor(Job& job) {
    job.commands.wait();
    if (!job.planesToFill) return;
    Commands& copying = mainCommands();
    copying.begin();
    recordCopyAndWipe(copying, job);
    copying.submitAndWait();
  }

  void waitForAll() {
    for (uint64_t number = finished_; number < started_; ++number) waitFor(jobNumbered(number));
  }

  const Device& device_;
  VideoProfile profile_;
  std::array<std::unique_ptr<Job>, kMaxRunning + 1> jobs_;
  uint64_t started_ = 0;
  uint64_t finished_ = 0;
  // These two are made when they are first needed.
  std::optional<Commands> mainCommands_;
  std::optional<Job> gapJob_;
  bool fillsGaps_ = !isForced(Forced::UnfilledGaps);
  GapFiller gaps_;
  std::unique_ptr<VideoSession> session_;
};

}  // namespace

std::unique_ptr<h264::Decoder> createH264Decoder(const Device& device) {
  return std::make_unique<QueueVideoDecoder>(device);
}

}  // namespace pxc::vk
