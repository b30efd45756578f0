// Runs any codec's pictures on the video queue. The host's waits order the two queues, so there are no
// semaphores.
#pragma once

#include "codec/video_decoder.h"
#include "vk/video/session.h"

namespace pxc::vk {

// Each profile that it is given must outlive it.
class DecodeQueue : public NonCopyable {
 public:
  // Records a picture with VideoSession::recordDecoding.
  using Recorder = std::function<void(Commands& commands, Range bitstream, VkQueryPool status)>;

  DecodeQueue(const Device& device, const VideoProfile& profile);
  ~DecodeQueue() override;

  std::unique_ptr<Buffer> allocatePlanes(const PictureFormat& format) const;
  VideoDecoder::Bitstream nextBitstream(const VideoProfile& profile, uint64_t size);
  // Readies the session for the picture that was loaded last. Returns true if that takes a new one, which has
  // no parameters and no references.
  bool prepare(const PictureFormat& format, uint32_t slotCount, bool changesParameters);
  VideoSession& session() { return *session_; }
  // The driver may read the first `headerSize` bytes of the bitstream while `record` runs.
  void start(const Recorder& record, Memory planes, uint32_t headerSize = 0);
  // Decodes a slice that is no secret into a picture that is never shown, so it needs no wipe and no copy.
  void decodeAtOnce(ByteView slice, const Recorder& record);
  bool finish();
  bool reportsDamage() const;

 private:
  // The resources that one picture uses, from its loading until it is finished.
  struct Job {
    Job(const Device& device, const VideoProfile& jobProfile);

    const VideoProfile& profile;
    Commands commands;
    Handle<VkQueryPool> status;
    std::unique_ptr<DeviceBuffer> bitstream;
    uint64_t bitstreamSize = 0;
    uint64_t sizeToWipe = 0;  // exceeds bitstreamSize if a longer picture was loaded and then skipped
    std::optional<Memory> planesToFill;
  };

  Job& jobNumbered(uint64_t number) const { return *jobs_.at(number % jobs_.size()); }
  Commands& mainCommands() { return mainCommands_ ? *mainCommands_ : mainCommands_.emplace(device_); }
  VideoDecoder::Bitstream makeRoom(Job& job, uint64_t size);
  void recordWithHeaderAlone(const Recorder& record, Job& job, uint32_t headerSize);
  void recordCopyAndWipe(Commands& commands, Job& job);
  void waitFor(Job& job);
  void waitForAll();

  const Device& device_;
  std::array<std::unique_ptr<Job>, VideoDecoder::kMaxRunning + 1> jobs_;
  uint64_t started_ = 0;
  uint64_t finished_ = 0;
  // These two are made when they are first needed.
  std::optional<Commands> mainCommands_;
  std::optional<Job> gapJob_;
  GrowingBuffer stash_{device_, Placement::Device};
  std::unique_ptr<VideoSession> session_;
};

}  // namespace pxc::vk
