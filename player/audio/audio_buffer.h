// Decodes the chosen audio track, and holds its samples for the application's audio thread.
#pragma once

#include <mutex>

#include "player/audio/audio_queue.h"
#include "player/packet_sink.h"

namespace pxc::player {

// Times are in microseconds.
class AudioBuffer : public PacketSink {
 public:
  // A format of zeros means that the application wants no audio.
  AudioBuffer(media::AudioFormat format, int64_t latency);

  size_t channels() const { return format_.channels; }
  // The track may be null. If there is no decoder for it, this throws and changes nothing.
  void setTrack(const media::TrackInfo* track);
  bool hasTrack() const { return decoder_ != nullptr; }
  bool isFull() { return hasTrack() && !wantsMore(); }

  bool wantsMore() override;
  void add(const AVPacket& packet) override;
  void forgetQueued() override;

  void start();
  void stopAt(int64_t time);
  // Returns the time of the audio being heard now, once the device has begun to ask for samples.
  std::optional<int64_t> heard();
  void skipQueued();

  // Any thread may call these two. The first fills the output for an audio device, and the second gives only
  // what is queued.
  AudioQueue::Part play(std::span<float> output);
  AudioQueue::Part take(std::span<float> output);

 private:
  media::AudioFormat format_;
  int64_t latency_;
  std::unique_ptr<media::AudioDecoder> decoder_;
  std::mutex mutex_;  // guards all below
  AudioQueue queue_;
  bool running_ = false;
  int64_t latestFill_ = 0;
  std::optional<int64_t> heardMinusSteady_;
};

}  // namespace pxc::player
