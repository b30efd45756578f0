// Plays one audio track through SDL, in stereo.
#pragma once

#include <mutex>
#include <optional>

#include "player/audio/audio_feed.h"
#include "player/audio/audio_queue.h"

namespace pxc::app {

using namespace player;

class AudioOutput : public AudioSink {
 public:
  // Throws if there is no decoder or no audio device.
  explicit AudioOutput(const media::TrackInfo& track);
  ~AudioOutput() override;

  bool wantsMore() override;
  void add(const AVPacket& packet) override;
  void forgetQueued() override;

  // Times are in microseconds.
  void start();
  void stopAt(int64_t time);
  // Returns the time of the audio being heard now, once the device has begun to ask for samples.
  std::optional<int64_t> heard();
  void setGain(float gain);

 private:
  void fill(std::span<float> output);

  media::AudioDecoder decoder_;
  std::mutex mutex_;  // guards all that the device's thread uses
  AudioQueue queue_;
  float gain_ = 1;
  bool running_ = false;
  int64_t latestFill_ = 0;
  std::optional<int64_t> heardMinusSteady_;
  uint32_t device_ = 0;
};

}  // namespace pxc::app
