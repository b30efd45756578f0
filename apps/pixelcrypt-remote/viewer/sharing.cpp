#include "apps/pixelcrypt-remote/viewer/sharing.h"

#include <algorithm>

#include "apps/common/terminal.h"

namespace pxc::remote {
namespace {

// Each new size costs a whole picture, so a drag of the window's edge must have paused.
constexpr auto kResizePause = std::chrono::milliseconds(200);
// A new desktop size within this time is taken for the answer, even if the server has clamped it.
constexpr auto kResizeAnswerTime = std::chrono::seconds(3);

}  // namespace

void Sharing::agreeOn(Features offered) {
  agreed_ = {offered.clipboard && wanted_.clipboard, offered.resize && wanted_.resize,
             offered.audio && wanted_.audio};
  try {
    if (agreed_.audio && !speaker_) speaker_.emplace();
  } catch (const Error& error) {
    app::warn(fmt::format("{}, so the desktop is silent", error.what()));
    agreed_.audio = wanted_.audio = false;
  }
  connection_.send(recordOf(agreed_));
  // A server that has started again has its first size again.
  if (agreed_.resize) askForWindowSize();
}

void Sharing::take(const Record& record) {
  if (record.kind == RecordKind::Features) {
    agreeOn(featuresIn(record));
  } else if (record.kind == RecordKind::Audio && agreed_.audio) {
    speaker_->play(record.body);
  } else if (record.kind == RecordKind::Clipboard && agreed_.clipboard) {
    exchanged_ = clipboardTextIn(record);
    window_.setClipboard(exchanged_);
  }
}

// Other programs copy while they have the focus, so the clipboard is read once each time that it comes back.
void Sharing::sendClipboard() {
  if (!connection_.isOpen()) agreed_ = {};
  if (window_.takeFocusLoss()) isClipboardRead_ = false;
  if (!agreed_.clipboard || !window_.hasFocus() || std::exchange(isClipboardRead_, true)) return;
  const ByteView text = window_.clipboard();
  if (text.size() > kMaxClipboardSize) app::warn(kClipboardTooLarge);
  if (!isClipboardText(text) || std::ranges::equal(text, exchanged_)) return;
  exchanged_.assign(text.begin(), text.end());
  connection_.send({RecordKind::Clipboard, exchanged_});
}

void Sharing::matchSizes(Size desktop) {
  if (desktop == Size{}) return;
  const Clock::time_point now = Clock::now();
  const bool isAnswer = askedAt_ && now < *askedAt_ + kResizeAnswerTime;
  if (std::exchange(desktop_, desktop) != desktop) window_.setDesktop(desktop, !isAnswer);
  const Size size = window_.pixelSize();
  if (std::exchange(windowSize_, size) != size) resizedAt_ = now;
  if (!agreed_.resize || !resizedAt_ || now < *resizedAt_ + kResizePause) return;
  resizedAt_.reset();
  if (size != desktop) askForWindowSize();
}

void Sharing::askForWindowSize() {
  if (!isDesktopSize(windowSize_)) return;
  connection_.send(recordOf(windowSize_));
  askedAt_ = Clock::now();
}

}  // namespace pxc::remote
