#include <algorithm>

#include "apps/common/keys.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt-remote/commands.h"
#include "apps/pixelcrypt-remote/server/viewer.h"
#include "apps/pixelcrypt-remote/signals.h"

namespace pxc::remote {
namespace {

constexpr size_t kMaxViewers = 8;
constexpr auto kFrameInterval = std::chrono::microseconds(16667);
// No event tells of the pointer's moving, nor of a refresh that is due.
constexpr auto kLookInterval = 2 * kFrameInterval;
// For the limits on time.
constexpr auto kIdleInterval = std::chrono::milliseconds(250);

class Server {
 public:
  Server(XConnection* display, Guardian& guardian, Doorway& doorway)
      : screen_(display), injector_(display, guardian), doorway_(doorway) {}

  void takeTurn() {
    for (Arrival& arrival : doorway_.admit()) welcome(std::move(arrival));
    withEachViewer([](Viewer& viewer) { viewer.listen(); });
    if (isAnyReady() && Clock::now() >= capturedAt_ + kFrameInterval) {
      capturedAt_ = Clock::now();
      const ScreenChanges changes = screen_.capture();
      for (Viewer& viewer : viewers_) viewer.note(changes);
    }
    withEachViewer([&](Viewer& viewer) { viewer.speak(screen_); });
  }

  void wait(const Signals& signals) {
    std::vector<pollfd> descriptors = doorway_.awaited();
    descriptors.insert(descriptors.end(), {signals.awaited(), screen_.awaited()});
    const Clock::duration interval = screen_.hasChanged() ? kFrameInterval : kLookInterval;
    Clock::duration most = isAnyReady() ? capturedAt_ + interval - Clock::now() : kIdleInterval;
    for (const Viewer& viewer : viewers_) {
      descriptors.push_back(viewer.link().awaited());
      if (viewer.link().mayHoldMore()) most = {};
    }
    waitFor(std::move(descriptors), most);
  }

 private:
  bool isAnyReady() const { return std::ranges::any_of(viewers_, &Viewer::isReady); }

  void welcome(Arrival arrival) {
    if (viewers_.size() < kMaxViewers) {
      app::say(fmt::format("{} is viewing", viewers_.emplace_back(std::move(arrival), injector_).name()));
      // Its first picture must not be one that was captured long ago.
      capturedAt_ = {};
      return;
    }
    app::say(fmt::format("refused {}: there are {} viewers already", arrival.peer.name(), kMaxViewers));
    bestEffort([&] {
      arrival.link.send(RecordKind::Full);
      arrival.link.flush();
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

  Screen screen_;
  Injector injector_;
  Doorway& doorway_;
  std::list<Viewer> viewers_;
  Clock::time_point capturedAt_;
};

}  // namespace

void serve(const ServeOptions& options) {
  const std::vector<Address> addresses = resolve(options.listen);
  Signals signals;
  Guardian guardian(options.display);
  const Tls tls(End::Server, app::firstKey(KeyFile::read(options.key)).secret);
  const DisplayHandle display = openDisplay(options.display);
  Doorway doorway(tls, listenOn(addresses));
  Server server(display.get(), guardian, doorway);
  app::say(fmt::format("sharing {} on {}", options.display, doorway.address().name()));
  while (!Signals::meansStop(signals.take())) {
    server.takeTurn();
    server.wait(signals);
  }
}

}  // namespace pxc::remote
