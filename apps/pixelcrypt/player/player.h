// Keeps video and audio in step with one clock, and handles the window's requests.
#pragma once

#include "apps/pixelcrypt/player/audio_output.h"
#include "apps/pixelcrypt/player/presenter.h"
#include "player/clock.h"
#include "player/playback.h"

namespace pxc::app {

class Player : public NonCopyable {
 public:
  // `onShown` returns false to end playback.
  Player(const Playback& playback, Window& window, Presenter& presenter, std::string name,
         std::function<bool(const Frame&)> onShown);

  void run(int64_t start, bool paused);
  uint64_t droppedCount() const { return dropped_; }

 private:
  bool isPaused() const { return paused_ || heldAtEnd_; }
  bool hasPlayedToEnd();
  void handle(const Request& request);
  void seek(int64_t time);
  void step(bool forward);
  void setVolume(double percent, bool muted);

  void feedAudio();
  void feedPictures();
  void goOnWithoutPicture();
  void showIfDue();
  void driveClock();
  void holdClockAt(int64_t time);
  void draw();
  int64_t timeToWait();

  ProtectedInput& input_;
  Window& window_;
  Presenter& presenter_;
  std::string name_;
  std::function<bool(const Frame&)> onShown_;
  PictureFeed& pictures_;
  std::unique_ptr<AudioOutput> audioOutput_;
  AudioFeed audio_;
  Clock clock_;

  std::optional<Frame> next_;  // decoded, and waiting for its time
  std::optional<Frame> shown_;
  int64_t end_ = 0;  // the latest time that any track has reached
  uint64_t dropped_ = 0;

  // The clock runs only while it is not paused, held at the end, catching up or buffering.
  bool paused_ = false;
  bool heldAtEnd_ = false;  // set by a seek past the end, until the next seek or Space
  // Set while decoding up to the clock's time: after a seek, or on a device too slow even to check pictures.
  bool catchingUp_ = true;
  bool buffering_ = false;

  std::optional<int64_t> sought_;
  int stepsWanted_ = 0;
  bool audioIsBehind_ = false;
  bool done_ = false;
  double volume_ = 100;
  bool muted_ = false;
  int64_t showVolumeUntil_ = 0;
  std::optional<Gauges> drawn_;  // empty if the window needs drawing
};

}  // namespace pxc::app
