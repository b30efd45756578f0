#include <algorithm>

#include "apps/common/keys.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt-remote/commands.h"
#include "apps/pixelcrypt-remote/server/audio_capture.h"
#include "apps/pixelcrypt-remote/server/host_key.h"
#include "apps/pixelcrypt-remote/server/resizer.h"
#include "apps/pixelcrypt-remote/server/viewer.h"
#include "apps/pixelcrypt-remote/signals.h"

namespace pxc::remote {
namespace {

constexpr size_t kMaxViewers = 8;
constexpr auto kFrameInterval = std::chrono::microseconds(16667);
// No event reports pointer motion or a refresh that is due, so the screen is polled.
constexpr auto kPollInterval = 2 * kFrameInterval;
// The server wakes this often even when idle, to enforce its timeouts.
constexpr auto kIdleInterval = std::chrono::milliseconds(250);
// Every program on the display lays itself out again for a new size.
constexpr auto kResizeInterval = std::chrono::milliseconds(250);

class Server : public NonCopyable {
 public:
  Server(const ServeOptions& options, XConnection* display, InputWatchdog& watchdog,
         HandshakeQueue& handshakes, Users* users)
      : options_(options), screen_(display), resizer_(display), handshakes_(handshakes), users_(users) {
    if (options.audio) audio_.emplace();
    if (options.viewOnly) return;
    controls_.injector = &injector_.emplace(display, watchdog);
    if (!options.noClipboard) controls_.clipboard = &clipboard_.emplace(options.display);
    if (resizer_.isPossible()) controls_.wantedSize = &wantedSize_;
  }

  void step() {
    steppedAt_ = Clock::now();
    for (IncomingLink& incoming : handshakes_.admit()) addViewer(std::move(incoming));
    checkUsers();
    withEachViewer([](Viewer& viewer) { viewer.receiveRecords(); });
    if (const std::optional<Bytes> text = clipboard_ ? clipboard_->exchange() : std::nullopt) {
      for (Viewer& viewer : viewers_) viewer.noteCopy(*text);
    }
    if (audio_) {
      const std::vector<Bytes> packets = audio_->take(std::ranges::any_of(viewers_, &Viewer::listens));
      withEachViewer([&](Viewer& viewer) { viewer.sendAudio(packets); });
    }
    if (wantedSize_ && Clock::now() >= resizedAt_ + kResizeInterval) {
      resizer_.resize(*std::exchange(wantedSize_, std::nullopt));
      resizedAt_ = Clock::now();
    }
    if (isAnyReady() && Clock::now() >= changedAt_ + kFrameInterval) capture();
    withEachViewer([&](Viewer& viewer) { viewer.sendUpdate(screen_); });
  }

  void wait(const Signals& signals) {
    std::vector<pollfd> descriptors = handshakes_.awaited();
    descriptors.insert(descriptors.end(), {signals.awaited(), screen_.awaited()});
    if (clipboard_) descriptors.push_back(clipboard_->awaited());
    if (audio_) descriptors.insert(descriptors.end(), audio_->awaited().begin(), audio_->awaited().end());
    const Clock::time_point now = Clock::now();
    const Clock::time_point nextFrame = changedAt_ + kFrameInterval;
    const bool mayHaveChanged = screen_.hasChanged() || capturedAt_ < nextFrame;
    Clock::time_point wake = now + kIdleInterval;
    if (isAnyReady()) wake = mayHaveChanged ? nextFrame : capturedAt_ + kPollInterval;
    for (const Viewer& viewer : viewers_) {
      descriptors.push_back(viewer.link().awaited());
      if (viewer.linkFreeAt() > steppedAt_) wake = std::min(wake, viewer.linkFreeAt());
      if (viewer.link().mayHoldMore()) wake = now;
    }
    waitFor(std::move(descriptors), wake - now);
  }

 private:
  bool isAnyReady() const { return std::ranges::any_of(viewers_, &Viewer::isReady); }

  // Only a capture that finds a change delays the next, so an echo after a quiet time goes at once.
  void capture() {
    capturedAt_ = Clock::now();
    const ScreenChanges changes = screen_.capture();
    if (!changes.any()) return;
    changedAt_ = capturedAt_;
    for (Viewer& viewer : viewers_) viewer.note(changes);
  }

  void addViewer(IncomingLink incoming) {
    if (viewers_.size() < kMaxViewers) {
      app::say(fmt::format("{} is viewing",
                           viewers_.emplace_back(std::move(incoming), controls_, options_).name()));
      // Force a capture, so that the new viewer's first picture is not stale.
      changedAt_ = {};
      return;
    }
    app::say(fmt::format("refused {}: there are {} viewers already", incoming.peer.name(), kMaxViewers));
    incoming.link.sendLast(RecordKind::Full);
  }

  void checkUsers() {
    if (users_ == nullptr || viewers_.empty() || Clock::now() < usersCheckedAt_ + kIdleInterval) return;
    usersCheckedAt_ = Clock::now();
    users_->refresh();
    withEachViewer([&](Viewer& viewer) { viewer.checkUser(*users_); });
  }

  void withEachViewer(const std::function<void(Viewer&)>& action) {
    viewers_.remove_if([&](Viewer& viewer) {
      try {
        action(viewer);
        return false;
      } catch (const std::exception& error) {
        app::say(fmt::format("{} has gone: {}", viewer.name(), error.what()));
        return true;
      }
    });
  }

  const ServeOptions& options_;
  Screen screen_;
  Resizer resizer_;
  std::optional<AudioCapture> audio_;
  std::optional<Injector> injector_;
  std::optional<Clipboard> clipboard_;
  std::optional<Size> wantedSize_;
  Controls controls_{};
  HandshakeQueue& handshakes_;
  Users* users_;
  std::list<Viewer> viewers_;
  Clock::time_point usersCheckedAt_;
  Clock::time_point steppedAt_;
  Clock::time_point capturedAt_;
  Clock::time_point changedAt_;
  Clock::time_point resizedAt_;
};

Tls serverTls(const ServeOptions& options) {
  const std::optional<KeyFile> shared =
      options.key ? std::optional(app::readKeyFile(*options.key)) : std::nullopt;
  const HostKey hostKey = options.hostKey ? openHostKey(*options.hostKey) : nullptr;
  if (hostKey)
    app::say("viewers know this server by --server-key " + textOfServerKey(*serverKeyOf(hostKey.get())));
  return {End::Server, {shared ? app::firstKey(*shared).secret : ByteView(), hostKey.get()}};
}

}  // namespace

void serve(const ServeOptions& options) {
  if (!options.key && !options.recipientsFile)
    fail(PXC_ERROR_ARGUMENT,
         "say who may view: -R with a file of their public keys, or --key with a shared key file");
  const std::vector<Address> addresses = resolve(options.listen);
  Signals signals;
  InputWatchdog watchdog(options.display);
  const auto users = options.recipientsFile ? std::make_unique<Users>(*options.recipientsFile) : nullptr;
  const Tls tls = serverTls(options);
  const DisplayHandle display = openDisplay(options.display);
  HandshakeQueue handshakes(tls, users.get(), listenOn(addresses));
  Server server(options, display.get(), watchdog, handshakes, users.get());
  app::say(fmt::format("sharing {} on {}", options.display, handshakes.address().name()));
  while (!Signals::meansStop(signals.take())) {
    server.step();
    server.wait(signals);
  }
}

}  // namespace pxc::remote
