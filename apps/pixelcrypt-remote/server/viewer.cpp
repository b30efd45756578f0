#include "apps/pixelcrypt-remote/server/viewer.h"

namespace pxc::remote {
namespace {

// At most this many messages are in flight between the sender and the viewer's GPU.
constexpr int kMaxUnacknowledged = 3;
constexpr int kRecordsAtOnce = 64;
constexpr size_t kMaxRectangles = 256;
constexpr pxc_rectangle kEverything = {0, 0, kMaxPictureSide, kMaxPictureSide};
// A network failure does not close the socket, and a held key would repeat until the link timed out.
constexpr auto kMaxSilentHold = std::chrono::seconds(3);

DesktopSenderHandle senderOfQuality(uint64_t quality) {
  const pxc_desktop_sender_options options{sizeof options, 0, quality};
  return create<DesktopSenderHandle>(pxc_desktop_sender_create, &options);
}

}  // namespace

Viewer::Viewer(IncomingLink incoming, Controls controls, uint64_t quality)
    : link_(std::move(incoming.link)),
      name_(incoming.peer.name()),
      controls_(controls),
      sender_(senderOfQuality(quality)),
      missed_{{kEverything}, true} {
  link_.send(recordOf(Features{controls.clipboard != nullptr, controls.wantedSize != nullptr}));
}

Viewer::~Viewer() { releaseInput(); }

void Viewer::releaseInput() {
  if (controls_.injector != nullptr) controls_.injector->releaseAll(this);
}

void Viewer::take(const Record& record) {
  if (record.kind == RecordKind::Request) {
    checkStatus(pxc_desktop_sender_accept(sender_.get(), record.body.data(), record.body.size()));
  } else if (record.kind == RecordKind::Done) {
    if (unacknowledged_-- == 0) fail(PXC_ERROR_FORMAT, "the viewer acknowledged a message that was not sent");
  } else if (record.kind == RecordKind::Clipboard && controls_.clipboard != nullptr) {
    controls_.clipboard->offer(clipboardTextIn(record));
    copied_.reset();
  } else if (record.kind == RecordKind::Resize && controls_.wantedSize != nullptr) {
    *controls_.wantedSize = sizeIn(record);
  } else if (const std::optional<Input> input = inputIn(record); input && controls_.injector != nullptr) {
    controls_.injector->apply(this, *input);
  }
}

void Viewer::receiveRecords() {
  for (int count = 0; count < kRecordsAtOnce; ++count) {
    const std::optional<Record> record = link_.receive();
    if (!record) break;
    take(*record);
  }
  if (link_.silence() > kMaxSilentHold) releaseInput();
  if (copied_ && link_.isFlushed()) link_.send(RecordKind::Clipboard, *std::exchange(copied_, std::nullopt));
  link_.flush();
}

bool Viewer::isReady() const { return unacknowledged_ < kMaxUnacknowledged && link_.isFlushed(); }

void Viewer::note(const ScreenChanges& changes) {
  missed_.cursorShape = missed_.cursorShape || changes.cursorShape;
  missed_.damage.insert(missed_.damage.end(), changes.damage.begin(), changes.damage.end());
  if (missed_.damage.size() > kMaxRectangles) missed_.damage = {kEverything};
}

void Viewer::catchUp(const Screen& screen) {
  const std::optional<pxc_pixels> pixels = screen.pixels();
  if (!pixels) return;
  const ScreenChanges changes = std::exchange(missed_, {});
  if (!changes.damage.empty())
    checkStatus(
        pxc_desktop_sender_update(sender_.get(), &*pixels, changes.damage.data(), changes.damage.size()));
  if (const CursorPicture& cursor = screen.cursor(); changes.cursorShape && !cursor.pixels.empty()) {
    const pxc_pixels shape{sizeof shape,      cursor.pixels.data(), 0,
                           cursor.size.width, cursor.size.height,   PXC_PIXELS_BGRA};
    checkStatus(pxc_desktop_sender_set_cursor(sender_.get(), &shape, cursor.hotSpot.x, cursor.hotSpot.y));
  }
  checkStatus(
      pxc_desktop_sender_move_pointer(sender_.get(), screen.pointer().first, screen.pointer().second));
}

void Viewer::sendUpdate(const Screen& screen) {
  if (!isReady()) return;
  catchUp(screen);
  const auto now = std::chrono::duration_cast<std::chrono::microseconds>(Clock::now().time_since_epoch());
  const ByteView message = nextMessage(sender_.get(), now.count());
  if (message.empty()) return;
  link_.send(RecordKind::Message, message);
  ++unacknowledged_;
  link_.flush();
}

}  // namespace pxc::remote
