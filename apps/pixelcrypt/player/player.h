// Shows a video in the window, and handles the window's requests.
#pragma once

#include <atomic>

#include "apps/common/audio_output.h"
#include "apps/pixelcrypt/player/presenter.h"

namespace pxc::app {

class Player : public NonCopyable {
 public:
  // The video must have started, on the presenter's device.
  Player(const Video& video, Window& window, Presenter& presenter);

  // `onUpdate` returns false to end playback.
  void run(const std::function<bool(const pxc_player_state&)>& onUpdate);

 private:
  using Clock = std::chrono::steady_clock;

  void handle(const Request& request);
  void openAudio();
  void setVolume(double percent, bool muted);
  void announce(std::string text);
  Controls controlsFor(const pxc_player_state& state, const std::string& time) const;
  void draw(const pxc_player_state& state);

  const Video& video_;
  Window& window_;
  Presenter& presenter_;
  std::string name_;
  bool isLive_;
  std::vector<pxc_player_chapter> chapters_;
  std::atomic<float> gain_ = 1;
  std::optional<AudioOutput> audioOutput_;

  bool done_ = false;
  double volume_ = 100;
  bool muted_ = false;
  Clock::time_point showVolumeUntil_;
  std::string announcement_;
  Clock::time_point announceUntil_;
  std::optional<Controls> drawn_;  // empty if the window needs drawing
};

}  // namespace pxc::app
