// Gives every picture, and the audio, as fast as they are taken.
#pragma once

#include "player/timing/pacer.h"

namespace pxc::player {

class UntimedPacer : public Pacer {
 public:
  using Pacer::Pacer;

  void update() override;
  pxc_player_state state() const override;
  void seek(int64_t time) override;
  void reread() override;
  void pause(bool /*paused*/) override { fail(PXC_ERROR_STATE, "an untimed player cannot pause"); }
  void step(bool /*forward*/) override { fail(PXC_ERROR_STATE, "an untimed player steps with each update"); }
  AudioQueue::Part readAudio(std::span<float> output) override { return audio.take(output); }

 private:
  bool showNext();

  int64_t target_ = 0;  // pictures that end before this are dropped
  int64_t position_ = 0;
  bool ended_ = false;
};

}  // namespace pxc::player
