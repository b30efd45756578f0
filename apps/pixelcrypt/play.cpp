#include <unistd.h>

#include <cmath>
#include <iostream>

#include "apps/common/clock_hold.h"
#include "apps/common/display_path.h"
#include "apps/common/dump.h"
#include "apps/common/keys.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt/commands.h"
#include "apps/pixelcrypt/player/player.h"
#include "media/track_setup.h"

namespace pxc::app {
namespace {

constexpr double kMaxStartSeconds = 1e9;

int64_t startOf(const PlayOptions& options, int64_t duration) {
  if (!(options.startSeconds >= 0 && options.startSeconds < kMaxStartSeconds))
    fail(PXC_ERROR_ARGUMENT, "--start takes seconds from 0");
  const int64_t start = std::llround(options.startSeconds * 1e6);
  if (duration > 0 && start >= duration) {
    fail(PXC_ERROR_ARGUMENT, "--start is past the end; the video lasts {:.3f} seconds",
         static_cast<double>(duration) / 1e6);
  }
  return start;
}

// If standard input has ended, the player stays paused until a signal ends it.
void waitForEnter() {
  say("paused; press Enter to go on");
  std::string line;
  if (!std::getline(std::cin, line)) pause();
}

// Counts the pictures that are shown, and dumps them if asked to.
class FrameSink {
 public:
  FrameSink(const PlayOptions& options, pxc_engine* engine) : limit_(options.frames) {
    const Files& files = options.files;
    if (files.output.empty()) return;
    dump_.emplace(
        OutputRequest{.path = files.output, .force = files.force, .inputs = {files.input, files.key}},
        query(pxc_engine_get_vulkan, engine));
  }

  // Returns false once the frame limit is reached.
  bool accept(const Frame& frame) {
    if (dump_) dump_->write(frame.picture, frame.shownSize);
    return ++count_ != limit_;
  }
  uint64_t count() const { return count_; }

 private:
  std::optional<uint64_t> limit_;
  std::optional<Dump> dump_;
  uint64_t count_ = 0;
};

void playHeadless(const PlayOptions& options, const media::ProtectedFile& file, KeyFile keys, int64_t start) {
  const std::unique_ptr<vk::Device> device =
      videoNeededBy(file) == vk::Video::Wanted ? vk::Device::forVideo() : nullptr;
  Permission permission(options.allowUnprotected, reportToTerminal);
  const EngineHandle engine = device ? permission.openEngine(device->handles()) : permission.openEngine();
  const Playback playback(file, engine.get(), device.get(), std::move(keys), start, permission,
                          reportToTerminal);
  ProtectedInput& input = *playback.input;
  PictureFeed& pictures = *playback.pictures;
  AudioFeed audio(input);
  FrameSink sink(options, engine.get());
  if (start > 0 && input.canSeek()) pictures.seek(start);
  std::optional<ClockHold> clocks;
  if (device) clocks.emplace(*device, std::chrono::milliseconds(1500));

  Progress progress("playing", static_cast<double>(input.duration()) / 1e6, "seconds");
  while (pictures.holdsPictures() || !input.hasEnded()) {
    audio.feed();
    const size_t waiting = input.packets().state().count;
    if (!pictures.canAdvance(start)) {
      input.packets().waitForMoreThan(std::min(waiting, input.packets().state().count));
    } else if (const std::optional<Frame> frame = pictures.advance(start)) {
      const bool wantsMore = sink.accept(*frame);
      if (options.paused && sink.count() == 1) waitForEnter();
      if (!wantsMore) return;
      progress.update(static_cast<double>(frame->time) / 1e6);
    }
  }
}

void playInWindow(const PlayOptions& options, const media::ProtectedFile& file, KeyFile keys, int64_t start) {
  Window window;
  Presenter presenter(window, videoNeededBy(file));
  Permission permission(options.allowUnprotected, reportToTerminal);
  const EngineHandle engine = openEngineForWindow(presenter.device(), permission);
  const Playback playback(file, engine.get(), &presenter.device(), std::move(keys), start, permission,
                          reportToTerminal);
  FrameSink sink(options, engine.get());
  const Size shown =
      media::PictureSetup::parse(file.reader().tracks()[kPictureTrack].setup).picture.shownSize();
  window.show({shown.width, shown.height + kBarHeight}, 0.9);

  const std::string name = std::filesystem::path(media::Location(options.files.input).name).filename();
  Player player(playback, window, presenter, name, [&](const Frame& frame) { return sink.accept(frame); });
  player.run(start, options.paused);
  if (player.droppedCount() > 0)
    say(fmt::format("showed {} pictures and dropped {} late ones", sink.count(), player.droppedCount()));
}

}  // namespace

void play(const PlayOptions& options) {
  KeyFile keys = app::readKeyFile(options.files.key);
  const media::ProtectedFile file{media::Location(options.files.input, say)};
  const int64_t start = startOf(options, file.reader().maxDuration());
  withPermissionHint(
      [&] { (options.headless ? playHeadless : playInWindow)(options, file, std::move(keys), start); });
}

}  // namespace pxc::app
