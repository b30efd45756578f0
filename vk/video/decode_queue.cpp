#include "vk/video/decode_queue.h"

namespace pxc::vk {
namespace {

// This is the most that vkCmdUpdateBuffer takes.
constexpr uint64_t kMaxWriteSize = 64 * kKiB;

}  // namespace

DecodeQueue::Job::Job(const Device& device, const VideoProfile& jobProfile)
    : profile(jobProfile), commands(device, device.videoQueue().value()) {
  if (!profile.family().reportsStatus) return;
  const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .pNext = &profile.info(),
                                   .queryType = VK_QUERY_TYPE_RESULT_STATUS_ONLY_KHR,
                                   .queryCount = 1};
  status = device.make(device->vkCreateQueryPool, device->vkDestroyQueryPool, info,
                       "ask for the decoder's status");
}

DecodeQueue::DecodeQueue(const Device& device, const VideoProfile& profile) : device_(device) {
  for (std::unique_ptr<Job>& job : jobs_) job = std::make_unique<Job>(device, profile);
}

DecodeQueue::~DecodeQueue() {
  for (uint64_t number = finished_; number < started_; ++number)
    bestEffort([&] { waitFor(jobNumbered(number)); });
}

std::unique_ptr<Buffer> DecodeQueue::allocatePlanes(const PictureFormat& format) const {
  return std::make_unique<DeviceBuffer>(device_, format.totalBytes(), Placement::Device, nullptr);
}

VideoDecoder::Bitstream DecodeQueue::nextBitstream(const VideoProfile& profile, uint64_t size) {
  std::unique_ptr<Job>& job = jobs_.at(started_ % jobs_.size());
  if (&job->profile != &profile) {
    if (job->sizeToWipe > 0) {
      mainCommands().begin();
      mainCommands().zero(job->bitstream->memory(), job->sizeToWipe);
      mainCommands().submitAndWait();
    }
    job = std::make_unique<Job>(device_, profile);
  }
  return makeRoom(*job, size);
}

bool DecodeQueue::prepare(const PictureFormat& format, uint32_t slotCount, bool changesParameters) {
  const VideoProfile& profile = jobNumbered(started_).profile;
  const bool suits = session_ && session_->suits(profile, format.codedSize, slotCount);
  // If the main queue must copy the pictures out, or the parameter sets change, earlier pictures finish
  // first.
  if (!profile.family().copies || !suits || changesParameters) waitForAll();
  if (suits) return false;
  profile.checkFits(format.codedSize, slotCount);
  session_.reset();
  session_ = std::make_unique<VideoSession>(device_, profile, format, slotCount);
  return true;
}

// NVIDIA's driver parses H.265's first slice header on the CPU while it records. Meanwhile the rest of the
// readable pages waits in ordinary device memory.
void DecodeQueue::recordWithHeaderAlone(const Recorder& record, Job& job, uint32_t headerSize) {
  const Memory bitstream = job.bitstream->memory();
  const Memory stash = stash_.atLeast(kMappingUnit).memory();
  Commands& moving = mainCommands();
  moving.begin();
  moving.copy(stash, bitstream, kMappingUnit);
  moving.stage("hide-slices");
  moving.zero(bitstream, kMappingUnit);
  moving.stage("show-header");
  moving.copy(bitstream, stash, headerSize);
  moving.submitAndWait();
  const auto restore = [&] {
    moving.begin();
    moving.copy(bitstream, stash, kMappingUnit);
    moving.stage("wipe-stash");
    moving.zero(stash, kMappingUnit);
    moving.submitAndWait();
  };
  try {
    const Handle<uint8_t*> readable = job.bitstream->liftGuard();
    record(job.commands, {bitstream, job.bitstreamSize}, job.status.get());
  } catch (...) {
    bestEffort(restore);
    throw;
  }
  restore();
}

void DecodeQueue::start(const Recorder& record, Memory planes, uint32_t headerSize) {
  Job& job = jobNumbered(started_);
  job.commands.begin();
  if (headerSize > 0 && job.bitstream->isGuarded()) {
    recordWithHeaderAlone(record, job, headerSize);
  } else {
    record(job.commands, {job.bitstream->memory(), job.bitstreamSize}, job.status.get());
  }
  job.planesToFill = planes;
  if (job.profile.family().copies) recordCopyAndWipe(job.commands, job);
  job.commands.submit();
  ++started_;
}

bool DecodeQueue::finish() {
  Job& job = jobNumbered(finished_++);
  waitFor(job);
  if (!job.status) return true;
  int32_t status = 0;
  const VkResult result =
      device_->vkGetQueryPoolResults(device_.handle(), job.status.get(), 0, 1, sizeof status, &status,
                                     sizeof status, VK_QUERY_RESULT_WITH_STATUS_BIT_KHR);
  // NVIDIA's driver has a positive status code of its own for a picture whose errors it has concealed.
  const bool isComplete = result == VK_SUCCESS && status == VK_QUERY_RESULT_STATUS_COMPLETE_KHR;
  if (!isComplete && result >= VK_SUCCESS && job.profile.driver() == VK_DRIVER_ID_NVIDIA_PROPRIETARY &&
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
bool DecodeQueue::reportsDamage() const {
  const VideoProfile& profile = jobNumbered(started_).profile;
  return profile.family().reportsStatus && profile.driver() == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
}

VideoDecoder::Bitstream DecodeQueue::makeRoom(Job& job, uint64_t size) {
  size = roundUp(size, std::max<uint64_t>(4, job.profile.limits().minBitstreamBufferSizeAlignment));
  if (!job.bitstream || job.bitstream->size() < size) {
    job.bitstream.reset();
    job.bitstream = std::make_unique<DeviceBuffer>(device_, roundUp(size + size / 4, kMiB),
                                                   Placement::Bitstream, &job.profile.list());
  }
  job.bitstreamSize = size;
  job.sizeToWipe = std::max(job.sizeToWipe, size);
  return {job.bitstream->memory(), size};
}

void DecodeQueue::decodeAtOnce(ByteView slice, const Recorder& record) {
  waitForAll();
  if (!gapJob_) gapJob_.emplace(device_, jobNumbered(started_).profile);
  const auto [memory, size] = makeRoom(*gapJob_, slice.size());
  Bytes padded(slice.begin(), slice.end());
  padded.resize(size);
  Commands& writing = mainCommands();
  writing.begin();
  for (uint64_t at = 0; at < size; at += kMaxWriteSize)
    writing.write(memory + at, ByteView(padded).subspan(at, std::min(size - at, kMaxWriteSize)));
  writing.submitAndWait();
  gapJob_->commands.begin();
  record(gapJob_->commands, {memory, size}, VK_NULL_HANDLE);
  gapJob_->commands.submitAndWait();
}

void DecodeQueue::recordCopyAndWipe(Commands& commands, Job& job) {
  session_->recordCopy(commands, *std::exchange(job.planesToFill, std::nullopt));
  commands.zero(job.bitstream->memory(), std::exchange(job.sizeToWipe, 0));
}

void DecodeQueue::waitFor(Job& job) {
  job.commands.wait();
  if (!job.planesToFill) return;
  Commands& copying = mainCommands();
  copying.begin();
  recordCopyAndWipe(copying, job);
  copying.submitAndWait();
}

void DecodeQueue::waitForAll() {
  for (uint64_t number = finished_; number < started_; ++number) waitFor(jobNumbered(number));
}

}  // namespace pxc::vk
