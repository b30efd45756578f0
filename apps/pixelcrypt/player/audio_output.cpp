#include "apps/pixelcrypt/player/audio_output.h"

#include <SDL.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "player/clock.h"

namespace pxc::app {
namespace {

constexpr media::AudioFormat kFormat = {48000, 2};
constexpr uint16_t kBufferFrames = 1024;
constexpr int64_t kBufferTime = int64_t{1000000} * kBufferFrames / kFormat.rate;
// This much queued audio covers the slowest picture on a software GPU.
constexpr int64_t kQueuedTime = 500000;
constexpr int64_t kMaxIdleTime = 1000000;

// ALSA prints a page of its own complaints on a machine with no audio device.
class QuietStderr : public NonCopyable {
 public:
  QuietStderr() { dup2(File::open("/dev/null", O_WRONLY, "/dev/null").descriptor(), STDERR_FILENO); }
  ~QuietStderr() override { dup2(saved_.descriptor(), STDERR_FILENO); }

 private:
  File saved_{dup(STDERR_FILENO), "standard error"};
};

}  // namespace

AudioOutput::AudioOutput(const media::TrackInfo& track) : decoder_(track, kFormat), queue_(kFormat) {
  SDL_AudioSpec wanted{};
  wanted.freq = kFormat.rate;
  wanted.channels = kFormat.channels;
  wanted.format = AUDIO_F32SYS;
  wanted.samples = kBufferFrames;
  wanted.userdata = this;
  wanted.callback = [](void* self, uint8_t* bytes, int size) {
    static_cast<AudioOutput*>(self)->fill({reinterpret_cast<float*>(bytes), size / sizeof(float)});
  };
  const QuietStderr quiet;
  SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
  if (SDL_Init(SDL_INIT_AUDIO) == 0) device_ = SDL_OpenAudioDevice(nullptr, 0, &wanted, nullptr, 0);
  if (device_ == 0) {
    const std::string reason = SDL_GetError();
    SDL_Quit();
    fail(PXC_ERROR_UNAVAILABLE, "there is no audio device ({})", reason);
  }
  SDL_PauseAudioDevice(device_, 0);
}

AudioOutput::~AudioOutput() {
  SDL_CloseAudioDevice(device_);
  SDL_Quit();
}

void AudioOutput::fill(std::span<float> output) {
  const std::lock_guard lock(mutex_);
  if (!running_) return std::fill(output.begin(), output.end(), 0.0F);
  latestFill_ = steadyMicroseconds();
  // The device plays the buffer before this one first.
  heardMinusSteady_ = queue_.playhead() - kBufferTime - latestFill_;
  queue_.play(output, gain_);
}

bool AudioOutput::wantsMore() {
  const std::lock_guard lock(mutex_);
  // A device that has stopped asking for samples must not block the pictures behind the audio packets.
  if (const int64_t idle = steadyMicroseconds() - latestFill_; running_ && idle > kMaxIdleTime) {
    queue_.movePlayhead(queue_.playhead() + idle);
    latestFill_ += idle;
  }
  return queue_.queuedAhead() < kQueuedTime;
}

void AudioOutput::add(const AVPacket& packet) {
  for (media::AudioChunk& chunk : decoder_.decode(packet)) {
    const std::lock_guard lock(mutex_);
    queue_.add(std::move(chunk));
  }
}

void AudioOutput::forgetQueued() {
  decoder_.reset();
  const std::lock_guard lock(mutex_);
  queue_.clear();
}

void AudioOutput::start() {
  const std::lock_guard lock(mutex_);
  running_ = true;
  latestFill_ = steadyMicroseconds();
}

void AudioOutput::stopAt(int64_t time) {
  const std::lock_guard lock(mutex_);
  running_ = false;
  heardMinusSteady_.reset();
  queue_.movePlayhead(time);
}

std::optional<int64_t> AudioOutput::heard() {
  const std::lock_guard lock(mutex_);
  if (!heardMinusSteady_) return std::nullopt;
  return *heardMinusSteady_ + steadyMicroseconds();
}

void AudioOutput::setGain(float gain) {
  const std::lock_guard lock(mutex_);
  gain_ = gain;
}

}  // namespace pxc::app
