#include "api/permission.h"
#include "apps/common/display_path.h"
#include "apps/common/permission.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt-remote/commands.h"
#include "apps/pixelcrypt-remote/signals.h"
#include "apps/pixelcrypt-remote/viewer/painter.h"
#include "apps/pixelcrypt-remote/viewer/sharing.h"
#include "apps/pixelcrypt-remote/viewer/stream_receiver.h"

namespace pxc::remote {
namespace {

constexpr auto kRedrawDelay = std::chrono::milliseconds(50);

// Returns false if it is time to stop.
bool handleSignal(Signals& signals, StreamReceiver& receiver) {
  const int signal = signals.take();
  if (signal == SIGUSR1) receiver.rekey();
  return !Signals::meansStop(signal);
}

void reportToTerminal(api::Report kind, std::string_view message) {
  (kind == api::Report::Notice ? app::say : app::warn)(message);
}

void viewHeadless(const ViewOptions& options, Connection& connection, Signals& signals) {
  api::Permission permission(options.allowUnprotected, reportToTerminal);
  const EngineHandle engine = permission.openEngine();
  permission.warnOfRisks();
  StreamReceiver receiver(options, engine.get(), connection);
  while (handleSignal(signals, receiver)) {
    receiver.step([](const Record&) {});
    if (receiver.hasReachedLimit()) return;
    receiver.startNext();
    waitFor({connection.awaited(), receiver.awaited(), signals.awaited()}, connection.maxWait());
  }
}

void viewInWindow(const ViewOptions& options, Connection& connection, Signals& signals) {
  ViewerWindow window;
  Painter painter(window);
  api::Permission permission(options.allowUnprotected, reportToTerminal);
  const EngineHandle engine = permission.openEngine(painter.device().handles());
  permission.checkWindow(engine.get(), app::detourFrom(painter.device().physical()));
  permission.warnOfRisks();
  StreamReceiver receiver(options, engine.get(), connection);
  Sharing sharing(window, connection, {!options.noClipboard, !options.noResize, !options.noAudio});
  Size desktop;
  bool isDrawn = true;
  while (handleSignal(signals, receiver) && !window.isClosed()) {
    sharing.sendClipboard();
    for (const Input& input : window.takeInput()) connection.send(recordOf(input));
    connection.flush();
    const pxc_desktop_state& state = receiver.state();
    if (receiver.step([&](const Record& record) { sharing.take(record); })) {
      painter.take(receiver.images(), state);
      desktop = {state.width, state.height};
      isDrawn = false;
    }
    sharing.matchSizes(desktop);
    window.setTitle(fmt::format("{}{}{} - pixelcrypt", options.address,
                                connection.isOpen() ? "" : " (reconnecting)",
                                window.holdsKeyboard() ? " (right Ctrl frees the keyboard)" : ""));
    window.hideCursor(connection.isOpen() && state.cursor_shown != 0);
    if (window.takeExposure()) isDrawn = false;
    if (!isDrawn && !receiver.isBusy() && !receiver.hasSmallMessage()) isDrawn = painter.draw();
    painter.checkWindow();
    if (receiver.hasReachedLimit()) return;
    receiver.startNext();
    const Clock::duration timeout = connection.maxWait();
    window.wait({connection.awaited(), receiver.awaited(), signals.awaited()},
                isDrawn ? timeout : std::min<Clock::duration>(timeout, kRedrawDelay));
  }
}

}  // namespace

void view(const ViewOptions& options) {
  // Ctrl-C must still end a prompt for a passphrase.
  const Credentials credentials(options);
  Signals signals;
  Connection connection(credentials, options.address);
  app::withPermissionHint(
      [&] { (options.headless ? viewHeadless : viewInWindow)(options, connection, signals); });
}

}  // namespace pxc::remote
