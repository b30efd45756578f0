// Plays a player's audio through SDL.
#pragma once

#include <pixelcrypt/player.h>

#include <atomic>
#include <span>

#include "base/owned.h"

namespace pxc::app {

class AudioOutput : public NonCopyable {
 public:
  static constexpr int kRate = 48000;
  static constexpr int kChannels = 2;

  // The player must have been started with that format. Throws if there is no audio device.
  AudioOutput(pxc_player* player, const std::atomic<float>& gain);
  ~AudioOutput() override;

 private:
  void fill(std::span<float> output);

  pxc_player* player_;
  const std::atomic<float>& gain_;
  uint32_t device_ = 0;
};

}  // namespace pxc::app
