#include "apps/pixelcrypt-remote/server/viewer.h"

namespace pxc::remote {
namespace {

// Small changes go ahead of a video for this long after any input.
constexpr auto kEchoTime = std::chrono::milliseconds(500);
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

Viewer::Viewer(IncomingLink incoming, Controls controls, const ServeOptions& options)
    : link_(std::move(incoming.link)),
      user_(incoming.challenge ? std::optional(incoming.challenge->recipient()) : std::nullopt),
      name_(incoming.peer.name() + (user_ ? fmt::format(" ({})", age::textOf(*user_)) : "")),
      controls_(controls),
      sender_(senderOfQuality(options.quality)),
      missed_{{kEverything}, true} {
  link_.send(
      recordOf(Features{controls.clipboard != nullptr, controls.wantedSize != nullptr, options.audio}));
}

Viewer::~Viewer() { releaseInput(); }

void Viewer::releaseInput() {
  if (controls_.injector != nullptr) controls_.injector->releaseAll(this);
}

// An editor may empty the file for a moment as it saves, so a user must be missing twice in a row.
void Viewer::checkUser(const Users& users) {
  const bool isListed = !user_ || users.lists(*user_);
  if (std::exchange(wasListed_, isListed) || isListed) return;
  link_.sendLast(RecordKind::Refused);
  fail(PXC_ERROR_WRONG_KEY, "it is no longer in the recipients file");
}

void Viewer::take(const Record& record) {
  if (record.kind == RecordKind::Request) {
    checkStatus(pxc_desktop_sender_accept(sender_.get(), record.body.data(), record.body.size()));
  } else if (record.kind == RecordKind::Done) {
    pacer_.noteDone(receiptIn(record), Clock::now());
  } else if (record.kind == RecordKind::Features) {
    listens_ = featuresIn(record).audio;
  } else if (record.kind == RecordKind::Clipboard && controls_.clipboard != nullptr) {
    controls_.clipboard->offer(clipboardTextIn(record));
    copied_.reset();
  } else if (record.kind == RecordKind::Resize && controls_.wantedSize != nullptr) {
    *controls_.wantedSize = sizeIn(record);
  } else if (const std::optional<Input> input = inputIn(record); input && controls_.injector != nullptr) {
    controls_.injector->apply(this, *input);
    inputAt_ = Clock::now();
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

void Viewer::sendAudio(const std::vector<Bytes>& packets) {
  // Audio that waited behind a stall would be dropped as late.
  if (!listens_ || packets.empty() || pacer_.isStalled(Clock::now())) return;
  for (const Bytes& packet : packets) {
    link_.send(RecordKind::Audio, packet);
    pacer_.noteAudio(packet.size(), Clock::now());
  }
  link_.flush();
}

bool Viewer::awaitsEcho() const { return Clock::now() < inputAt_ + kEchoTime && pacer_.hasRoomForSmall(); }

bool Viewer::isReady() const {
  return link_.isFlushed() && (pacer_.budget(Clock::now()) > 0 || awaitsEcho());
}

void Viewer::note(const ScreenChanges& changes) {
  hasNews_ = true;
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

void Viewer::sendMessage(uint64_t budget) {
  checkStatus(pxc_desktop_sender_set_budget(sender_.get(), budget));
  const ByteView message =
      nextMessage(sender_.get(), Clock::now().time_since_epoch() / std::chrono::microseconds(1));
  if (message.empty()) return;
  link_.send(RecordKind::Message, message);
  pacer_.noteMessage(message.size(), budget == 0, Clock::now());
  link_.flush();
}

void Viewer::sendUpdate(const Screen& screen) {
  if (!isReady()) return;
  const uint64_t budget = pacer_.budget(Clock::now());
  catchUp(screen);
  // With no limit, the link is too fast for a second message to gain anything.
  if (std::exchange(hasNews_, false) && awaitsEcho() && budget != UINT64_MAX) sendMessage(0);
  if (budget > 0) sendMessage(budget);
}

}  // namespace pxc::remote
