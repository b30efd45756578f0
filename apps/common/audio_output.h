// Plays interleaved stereo through SDL.
#pragma once

#include <functional>
#include <span>

#include "base/owned.h"

namespace pxc::app {

class AudioOutput : public NonCopyable {
 public:
  static constexpr int kRate = 48000;
  static constexpr int kChannels = 2;
  using Fill = std::function<void(std::span<float>)>;

  // The device's thread calls `fill` for that many frames at a time. Throws if there is no audio device.
  AudioOutput(uint16_t bufferFrames, Fill fill);
  ~AudioOutput() override;

  // Whether the device, or its sound server, has gone.
  bool hasStopped() const;

 private:
  Fill fill_;
  uint32_t device_ = 0;
};

}  // namespace pxc::app
