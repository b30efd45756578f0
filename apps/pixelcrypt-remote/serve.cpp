#include <algorithm>

#include "apps/common/keys.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt-remote/commands.h"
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
         HandshakeQueue& handshakes)
      : quality_(options.quality), screen_(display), resizer_(display), handshakes_(handshakes) {
    if (options.viewOnly) return;
    controls_.injector = &injector_.emplace(display, watchdog);
    if (!options.noClipboard) controls_.clipboard = &clipboard_.emplace(options.display);
    if (resizer_.isPossible()) controls_.wantedSize = &wantedSize_;
  }

  void step() {
    for (IncomingLink& incoming : handshakes_.admit()) addViewer(std::move(incoming));
    withEachViewer([](Viewer& viewer) { viewer.receiveRecords(); });
    if (const std::optional<Bytes> text = clipboard_ ? clipboard_->exchange() : std::nullopt) {
      for (Viewer& viewer : viewers_) viewer.noteCopy(*text);
    }
    if (wantedSize_ && Clock::now() >= resizedAt_ + kResizeInterval) {
      resizer_.resize(*std::exchange(wantedSize_, std::nullopt));
      resizedAt_ = Clock::now();
    }
    if (isAnyReady() && Clock::now() >= capturedAt_ + kFrameInterval) {
      capturedAt_ = Clock::now();
      const ScreenChanges changes = screen_.capture();
      for (Viewer& viewer : viewers_) viewer.note(changes);
    }
    withEachViewer([&](Viewer& viewer) { viewer.sendUpdate(screen_); });
  }

  void wait(const Signals& signals) {
    std::vector<pollfd> descriptors = handshakes_.awaited();
    descriptors.insert(descriptors.end(), {signals.awaited(), screen_.awaited()});
    if (clipboard_) descriptors.push_back(clipboard_->awaited());
    const Clock::duration interval = screen_.hasChanged() ? kFrameInterval : kPollInterval;
    Clock::duration timeout = isAnyReady() ? capturedAt_ + interval - Clock::now() : kIdleInterval;
    for (const Viewer& viewer : viewers_) {
      descriptors.push_back(viewer.link().awaited());
      if (viewer.link().mayHoldMore()) timeout = {};
    }
    waitFor(std::move(descriptors), timeout);
  }

 private:
  bool isAnyReady() const { return std::ranges::any_of(viewers_, &Viewer::isReady); }

  void addViewer(IncomingLink incoming) {
    if (viewers_.size() < kMaxViewers) {
      app::say(fmt::format("{} is viewing",
                           viewers_.emplace_back(std::move(incoming), controls_, quality_).name()));
      // Force a capture, so that the new viewer's first picture is not stale.
      capturedAt_ = {};
      return;
    }
    app::say(fmt::format("refused {}: there are {} viewers already", incoming.peer.name(), kMaxViewers));
    bestEffort([&] {
      incoming.link.send(RecordKind::Full);
      incoming.link.flush();
    });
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

  uint64_t quality_;
  Screen screen_;
  Resizer resizer_;
  std::optional<Injector> injector_;
  std::optional<Clipboard> clipboard_;
  std::optional<Size> wantedSize_;
  Controls controls_{};
  HandshakeQueue& handshakes_;
  std::list<Viewer> viewers_;
  Clock::time_point capturedAt_;
  Clock::time_point resizedAt_;
};

}  // namespace

void serve(const ServeOptions& options) {
  const std::vector<Address> addresses = resolve(options.listen);
  Signals signals;
  InputWatchdog watchdog(options.display);
  const Tls tls(End::Server, app::firstKey(app::readKeyFile(options.key)).secret);
  const DisplayHandle display = openDisplay(options.display);
  HandshakeQueue handshakes(tls, listenOn(addresses));
  Server server(options, display.get(), watchdog, handshakes);
  app::say(fmt::format("sharing {} on {}", options.display, handshakes.address().name()));
  while (!Signals::meansStop(signals.take())) {
    server.step();
    server.wait(signals);
  }
}

}  // namespace pxc::remote
