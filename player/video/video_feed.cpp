#include "player/video/video_feed.h"

#include "player/video/cpu_decoder.h"
#include "player/video/gpu_decoder.h"

namespace pxc::player {

VideoFeed::VideoFeed(ProtectedInput& input, const vk::Device& device, Backend& backend,
                     api::Permission& permission, api::Reporter report)
    : input_(input),
      backend_(backend),
      permission_(permission),
      report_(std::move(report)),
      colour_(device.handles()) {
  try {
    decoder_ = createGpuDecoder(input, device, backend);
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_UNSUPPORTED) throw;
    fallBackToCpu(error);
  }
}

void VideoFeed::fallBackToCpu(const Error& refusal) {
  std::unique_ptr<TrackDecoder> decoder = createCpuDecoder(input_, backend_);
  permission_.require(
      fmt::format("decoding on the CPU puts the pictures in host memory ({})", refusal.what()),
      "Play it on a GPU that decodes it");
  decoder_ = std::move(decoder);
  isOnCpu_ = true;
}

void VideoFeed::decode(const media::TrackPacket& packet) {
  bool hasBegun = false;
  try {
    hasBegun = decoder_->add(packet);
  } catch (const Error& error) {
    // A fallback to the CPU in mid-stream has to restart at a key frame, so the input must be able to seek.
    if (error.status() != PXC_ERROR_UNSUPPORTED || isOnCpu_ || !input_.canSeek()) throw;
    fallBackToCpu(error);
    permission_.warnOfRisks();
    if (hasPicture_) shownUpTo_ = time_;
    return restartAt(shownUpTo_.value_or(seekTime_));
  }
  const bool hasPicture = decoder_->readyCount() > 0;
  // A stream with gradual decoding refresh marks key frames that cannot be decoded alone.
  const int64_t target = shownUpTo_.value_or(seekTime_);
  if (mayHaveOvershot_ && (!hasBegun || (hasPicture && decoder_->readyTime(0) > target))) return restartAt(0);
  mayHaveOvershot_ = mayHaveOvershot_ && !hasPicture;
  while (shownUpTo_ && decoder_->readyCount() > 0 && decoder_->readyTime(0) <= *shownUpTo_) decoder_->drop();
}

void VideoFeed::restartAt(int64_t time) {
  input_.seek(time);
  decoder_->restart();
  mayHaveOvershot_ = time > 0;
  inputEnded_ = ended_ = false;
}

void VideoFeed::reportDamage() {
  if (!decoder_->firstDamage() || std::exchange(hasReportedDamage_, true)) return;
  report_(api::Report::Warning,
          fmt::format("the video is damaged: {}; that and any later damage are concealed",
                      *decoder_->firstDamage()));
}

void VideoFeed::noteEnd() {
  ended_ = inputEnded_ && decoder_->isEmpty();
  if (ended_) time_ = std::max(time_, decoder_->end());
}

bool VideoFeed::canAdvance(int64_t now) {
  while (decoder_->readyCount() < 2) {
    const ReadAhead::State state = input_.packets().state();
    if (const auto packet = input_.packets().take(kPictureTrack)) {
      decode(*packet);
      continue;
    }
    if (state.expectsMore()) return false;
    if (!state.atEnd && !decoder_->releasesWithoutLoss()) {
      if (decoder_->readyCount() > 0) break;
      if (!decoder_->isEmpty() && input_.packets().readFurther()) return false;
    }
    // With the queue full of audio, no picture that is due by now can still be to come.
    decoder_->release(state.atEnd ? INT64_MAX : now);
    if (state.atEnd && mayHaveOvershot_ && decoder_->isEmpty() && !state.error) {
      restartAt(0);
      continue;
    }
    inputEnded_ = state.atEnd;
    noteEnd();
    if (hasPicture_) reportDamage();
    if (ended_ && !hasPicture_ && seekTime_ == 0 && input_.hasEnded())
      fail(PXC_ERROR_FORMAT, "the video has no picture that can be shown; {}",
           decoder_->firstDamage().value_or("decoding must begin at an intra picture"));
    break;
  }
  return decoder_->readyCount() > 0;
}

std::optional<Frame> VideoFeed::advance(int64_t now) {
  if (decoder_->readyCount() == 0) return std::nullopt;
  reportDamage();
  const int64_t time = decoder_->readyTime(0);
  // Just after a seek, the previous picture's time is unknown; it is known only to be earlier.
  const int64_t previous = std::exchange(hasPicture_, true) ? time_
                           : time > 0 && time <= seekTime_  ? time - 1
                                                            : time;
  time_ = time;
  mayHaveOvershot_ = false;
  std::optional<Frame> frame;
  if (decoder_->readyCount() > 1 && decoder_->readyTime(1) <= now) {
    decoder_->drop();
  } else {
    const Planes planes = decoder_->takePlanes();
    frame = {colour_.convert(planes), planes.picture().shownSize(), time, previous};
  }
  noteEnd();
  return frame;
}

void VideoFeed::seek(int64_t time) {
  restartAt(time);
  seekTime_ = time;
  hasPicture_ = false;
  shownUpTo_.reset();
}

}  // namespace pxc::player
