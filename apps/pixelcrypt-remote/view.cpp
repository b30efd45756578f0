#include "api/permission.h"
#include "apps/common/display_path.h"
#include "apps/common/dump.h"
#include "apps/common/keys.h"
#include "apps/common/permission.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt-remote/commands.h"
#include "apps/pixelcrypt-remote/signals.h"
#include "apps/pixelcrypt-remote/viewer/connection.h"
#include "apps/pixelcrypt-remote/viewer/painter.h"
#include "apps/pixelcrypt-remote/viewer/sharing.h"

namespace pxc::remote {
namespace {

// Input is handled after at most this many messages.
constexpr int kMessagesAtOnce = 3;
constexpr auto kRedrawDelay = std::chrono::milliseconds(50);

// Submits the server's messages to the GPU, and acknowledges them.
class StreamReceiver {
 public:
  StreamReceiver(const ViewOptions& options, pxc_engine* engine, Connection& connection)
      : limit_(options.frames),
        connection_(connection),
        receiver_(create<DesktopReceiverHandle>(pxc_desktop_receiver_create, engine, nullptr)) {
    if (options.dump.empty()) return;
    dump_.emplace(app::OutputRequest{.path = options.dump, .force = options.force, .inputs = {options.key}},
                  query(pxc_engine_get_vulkan, engine));
  }

  const pxc_desktop_state& state() const { return state_; }
  pxc_vulkan_desktop images() const { return query(pxc_desktop_receiver_get_vulkan, receiver_.get()); }
  bool hasReachedLimit() const { return state_.pictures == limit_; }

  void rekey() {
    checkStatus(pxc_desktop_receiver_rekey(receiver_.get()));
    sendRequest();
  }

  void step(const std::function<void()>& onWholeFrame, const std::function<void(const Record&)>& onOther) {
    if (connection_.reconnect()) rekey();
    for (int count = 0; count < kMessagesAtOnce && !hasReachedLimit(); ++count) {
      const std::optional<Record> record = connection_.receive();
      if (!record) break;
      if (record->kind != RecordKind::Message) {
        onOther(*record);
        continue;
      }
      take(record->body);
      if (state_.pictures > 0 && state_.partial == 0) onWholeFrame();
    }
    connection_.flush();
  }

 private:
  void sendRequest() {
    const ByteView request = nextRequest(receiver_.get());
    if (!request.empty()) connection_.send({RecordKind::Request, {request.begin(), request.end()}});
  }

  void take(ByteView message) {
    const pxc_desktop_state before = state_;
    checkStatus(pxc_desktop_receiver_submit(receiver_.get(), message.data(), message.size()));
    // TLS loses nothing, so after any other refusal a key frame would fare no better.
    const pxc_status status = pxc_desktop_receiver_poll(receiver_.get(), 1, &state_);
    if (status == PXC_ERROR_MISSING || status == PXC_ERROR_REPEATED || status == PXC_ERROR_AUTHENTICATION) {
      app::warn(pxc_error_message());
    } else {
      checkStatus(status);
    }
    if (state_.keys > before.keys && before.keys > 0) app::say("received a new stream key");
    if (dump_ && state_.pictures > before.pictures)
      dump_->write(pictureIn(images()), {state_.width, state_.height});
    sendRequest();
    connection_.send({RecordKind::Done});
  }

  std::optional<uint64_t> limit_;
  Connection& connection_;
  DesktopReceiverHandle receiver_;
  std::optional<app::Dump> dump_;
  pxc_desktop_state state_ = sized<pxc_desktop_state>();
};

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
    receiver.step([] {}, [](const Record&) {});
    if (receiver.hasReachedLimit()) return;
    waitFor({connection.awaited(), signals.awaited()}, connection.maxWait());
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
  Sharing sharing(window, connection, {!options.noClipboard, !options.noResize});
  Size desktop;
  bool isDrawn = true;
  while (handleSignal(signals, receiver) && !window.isClosed()) {
    sharing.sendClipboard();
    for (const Input& input : window.takeInput()) connection.send(recordOf(input));
    connection.flush();
    const pxc_desktop_state& state = receiver.state();
    receiver.step(
        [&] {
          painter.take(receiver.images(), state);
          desktop = {state.width, state.height};
          isDrawn = false;
        },
        [&](const Record& record) { sharing.take(record); });
    sharing.matchSizes(desktop);
    window.setTitle(fmt::format("{}{}{} - pixelcrypt", options.address,
                                connection.isOpen() ? "" : " (reconnecting)",
                                window.holdsKeyboard() ? " (right Ctrl frees the keyboard)" : ""));
    window.hideCursor(connection.isOpen() && state.cursor_shown != 0);
    if (window.takeExposure() || !isDrawn) isDrawn = painter.draw();
    painter.checkWindow();
    if (receiver.hasReachedLimit()) return;
    const Clock::duration timeout = connection.maxWait();
    window.wait({connection.awaited(), signals.awaited()},
                isDrawn ? timeout : std::min<Clock::duration>(timeout, kRedrawDelay));
  }
}

}  // namespace

void view(const ViewOptions& options) {
  Signals signals;
  const Tls tls(End::Viewer, app::firstKey(app::readKeyFile(options.key)).secret);
  Connection connection(tls, options.address);
  app::withPermissionHint(
      [&] { (options.headless ? viewHeadless : viewInWindow)(options, connection, signals); });
}

}  // namespace pxc::remote
