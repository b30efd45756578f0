// Keeps video and audio in step with one clock.
#pragma once

#include "player/timing/clock.h"
#include "player/timing/pacer.h"

namespace pxc::player {

class TimedPacer : public Pacer {
 public:
  using Pacer::Pacer;

  void update() override;
  pxc_player_state state() const override;
  void seek(int64_t time) override;
  void reread() override;
  void pause(bool paused) override;
  void step(bool forward) override;
  AudioQueue::Part readAudio(std::span<float> output) override { return audio.play(output); }

 private:
  bool isPaused() const { return paused_ || heldAtEnd_; }
  void keepUp();
  bool hasPlayedToEnd();
  void feedTracks();
  void feedPictures();
  void goOnWithoutPicture();
  bool showIfDue();
  void driveClock();
  void holdClockAt(int64_t time);
  int64_t timeToWait();

  Clock clock_;
  std::optional<Frame> next_;  // decoded, and waiting for its time
  uint64_t dropped_ = 0;

  // The clock runs only while it is not paused, held at the end, catching up or buffering.
  bool paused_ = false;
  bool heldAtEnd_ = false;  // set by a seek past the end, until the next seek or pause
  // Set while decoding up to the clock's time: after a seek, or on a device too slow even to check pictures.
  bool catchingUp_ = true;
  bool buffering_ = false;

  std::optional<int64_t> sought_;
  int stepsWanted_ = 0;
  bool tracksAreBehind_ = false;
  bool isFollowingLive_ = true;
  bool ended_ = false;
  int64_t wait_ = 0;
};

}  // namespace pxc::player
