#include "apps/pixelcrypt/player/play.h"

#include <unistd.h>

#include <iostream>

#include "apps/common/clock_hold.h"
#include "apps/common/dump.h"
#include "apps/common/permission.h"
#include "apps/pixelcrypt/player/player.h"

namespace pxc::app {
namespace {

// If standard input has ended, the player stays paused until a signal ends it.
void waitForEnter() {
  say("paused; press Enter to go on");
  std::string line;
  if (!std::getline(std::cin, line)) pause();
}

// Counts the pictures that are shown, and dumps them if asked to.
class FrameSink {
 public:
  FrameSink(const PlayOptions& options, const Video& video) : video_(video), limit_(options.frames) {
    const TitleFiles& files = options.files;
    if (files.output.empty()) return;
    dump_.emplace(OutputRequest{.path = files.output, .force = files.force, .inputs = files.allRead()},
                  video.device());
  }

  // Takes the state after each update. Returns whether it has a new picture.
  bool accept(const pxc_player_state& state) {
    if (std::exchange(count_, state.shown) == state.shown) return false;
    if (dump_) dump_->write(video_.draw(0, 0, ""), {state.width, state.height});
    return true;
  }
  bool isFull() const { return count_ == limit_; }

 private:
  const Video& video_;
  std::optional<uint64_t> limit_;
  std::optional<Dump> dump_;
  uint64_t count_ = 0;
};

void playHeadless(const PlayOptions& options) {
  Video video(options);
  video.start({.flags = PXC_PLAYER_UNTIMED});
  FrameSink sink(options, video);
  std::optional<ClockHold> clocks;
  if (video.info().wants_video_decoder != 0) clocks.emplace(video.device(), std::chrono::milliseconds(1500));

  pxc_player_state state = video.state();
  Progress progress("playing", static_cast<double>(state.duration) / 1e6, "seconds");
  while (state.ended == 0 && !sink.isFull()) {
    state = video.update();
    if (sink.accept(state) && options.paused && state.shown == 1) waitForEnter();
    progress.update(static_cast<double>(state.position) / 1e6);
  }
}

void playInWindow(const PlayOptions& options) {
  // The video's header chooses the device, which must then outlive the video.
  std::optional<Window> window;
  std::optional<Screen> screen;
  Video video(options);
  const std::string detour = screen.emplace(window.emplace(), video.info().wants_video_decoder != 0).detour();
  video.start({.device = &screen->device(),
               .audio_rate = AudioOutput::kRate,
               .audio_channels = AudioOutput::kChannels,
               .window_detour = detour.c_str()});
  if (options.paused) checkPlayer(pxc_player_pause(video.handle(), 1));
  FrameSink sink(options, video);
  const pxc_player_info info = video.info();
  window->show({info.width, info.height + kBarHeight}, 0.9);

  Presenter presenter(*window, *screen);
  Player(video, *window, presenter).run([&](const pxc_player_state& state) {
    sink.accept(state);
    return !sink.isFull();
  });
  if (const pxc_player_state state = video.state(); state.dropped > 0)
    say(fmt::format("showed {} pictures and dropped {} late ones", state.shown, state.dropped));
}

}  // namespace

void play(const PlayOptions& options) {
  withPermissionHint([&] { (options.headless ? playHeadless : playInWindow)(options); });
}

}  // namespace pxc::app
