#include "apps/common/audio_output.h"

#include <SDL.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"

namespace pxc::app {
namespace {

// ALSA prints a page of its own complaints on a machine with no audio device.
class QuietStderr : public NonCopyable {
 public:
  QuietStderr() { dup2(File::open("/dev/null", O_WRONLY, "/dev/null").descriptor(), STDERR_FILENO); }
  ~QuietStderr() override { dup2(saved_.descriptor(), STDERR_FILENO); }

 private:
  File saved_{dup(STDERR_FILENO), "standard error"};
};

}  // namespace

AudioOutput::AudioOutput(uint16_t bufferFrames, Fill fill) : fill_(std::move(fill)) {
  SDL_AudioSpec wanted{};
  wanted.freq = kRate;
  wanted.channels = kChannels;
  wanted.format = AUDIO_F32SYS;
  wanted.samples = bufferFrames;
  wanted.userdata = this;
  wanted.callback = [](void* self, uint8_t* bytes, int size) {
    static_cast<AudioOutput*>(self)->fill_({reinterpret_cast<float*>(bytes), size / sizeof(float)});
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

bool AudioOutput::hasStopped() const { return SDL_GetAudioDeviceStatus(device_) == SDL_AUDIO_STOPPED; }

AudioOutput::~AudioOutput() {
  SDL_CloseAudioDevice(device_);
  SDL_Quit();
}

}  // namespace pxc::app
