#include "apps/pixelcrypt-remote/server/clipboard.h"

#include <algorithm>
#include <array>
#include <utility>

#include "apps/common/terminal.h"
#include "apps/pixelcrypt-remote/link/records.h"
// Xlib is included last, since its macros clash with other names.
#include <X11/Xatom.h>
#include <X11/extensions/Xfixes.h>

namespace pxc::remote {
namespace {

Window hiddenWindowOn(Display* display) {
  return XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);
}

}  // namespace

Clipboard::Clipboard(const std::string& displayName)
    : display_(openDisplay(displayName)), window_(hiddenWindowOn(display_.get())) {
  int unused = 0;
  requireExtension(XFixesQueryExtension(display_.get(), &fixesEvents_, &unused) != 0, "XFIXES");
  XFixesSelectSelectionInput(display_.get(), window_, atom("CLIPBOARD"), XFixesSetSelectionOwnerNotifyMask);
  XSync(display_.get(), False);
}

pollfd Clipboard::awaited() const { return {ConnectionNumber(display_.get()), POLLIN}; }

Atom Clipboard::atom(const char* name) const { return XInternAtom(display_.get(), name, False); }

void Clipboard::offer(Bytes text) {
  offered_ = std::move(text);
  XSetSelectionOwner(display_.get(), atom("CLIPBOARD"), window_, CurrentTime);
  // The viewer's next key may paste, and it goes by another connection.
  XSync(display_.get(), False);
}

void Clipboard::answerPaste(const XEvent& event) const {
  const XSelectionRequestEvent& request = event.xselectionrequest;
  const std::array targets = {atom("TARGETS"), atom("UTF8_STRING"), atom("text/plain;charset=utf-8")};
  Atom property = request.property != None ? request.property : request.target;
  if (request.target == targets[0]) {
    XChangeProperty(display_.get(), request.requestor, property, XA_ATOM, 32, PropModeReplace,
                    reinterpret_cast<const uint8_t*>(targets.data()), targets.size());
  } else if (std::ranges::count(targets, request.target) != 0) {
    XChangeProperty(display_.get(), request.requestor, property, request.target, 8, PropModeReplace,
                    offered_.data(), static_cast<int>(offered_.size()));
  } else {
    property = None;
  }
  XEvent answer{.xselection = {SelectionNotify, 0, True, display_.get(), request.requestor, request.selection,
                               request.target, property, request.time}};
  XSendEvent(display_.get(), request.requestor, False, NoEventMask, &answer);
}

void Clipboard::fetchCopy(Time time) {
  if (fetcher_ != None) XDestroyWindow(display_.get(), fetcher_);
  fetcher_ = hiddenWindowOn(display_.get());
  pieces_.reset();
  XSelectInput(display_.get(), fetcher_, PropertyChangeMask);
  XConvertSelection(display_.get(), atom("CLIPBOARD"), atom("UTF8_STRING"), atom("CLIPBOARD"), fetcher_,
                    time);
}

// Deleting the property asks for the next piece. Text past the limit is read to its end too, since an owner
// such as xclip serves nobody else before that.
void Clipboard::readPiece() {
  Atom type = None;
  int format = 0;
  unsigned long count = 0;
  unsigned long left = 0;
  uint8_t* bytes = nullptr;
  XGetWindowProperty(display_.get(), fetcher_, atom("CLIPBOARD"), 0, kMaxClipboardSize / 4 + 1, True,
                     AnyPropertyType, &type, &format, &count, &left, &bytes);
  const XData<uint8_t> owned(bytes);
  if (left != 0) XDeleteProperty(display_.get(), fetcher_, atom("CLIPBOARD"));
  if (type == atom("INCR")) pieces_.emplace();
  if (format != 8) return;
  if (pieces_ && count != 0) {
    if (pieces_->size() <= kMaxClipboardSize) append(*pieces_, {bytes, count});
    return;
  }
  Bytes text = std::exchange(pieces_, std::nullopt).value_or(Bytes(bytes, bytes + count));
  if (text.size() > kMaxClipboardSize) app::warn(kClipboardTooLarge);
  copied_ = isClipboardText(text) ? std::optional(std::move(text)) : std::nullopt;
}

std::optional<Bytes> Clipboard::exchange() {
  while (XPending(display_.get()) > 0) {
    XEvent event;
    XNextEvent(display_.get(), &event);
    if (event.type == SelectionRequest) {
      answerPaste(event);
    } else if (event.type == fixesEvents_ + XFixesSelectionNotify) {
      const auto& change = reinterpret_cast<const XFixesSelectionNotifyEvent&>(event);
      if (change.owner != window_ && change.owner != None) fetchCopy(change.selection_timestamp);
    } else if (event.xany.window == fetcher_) {
      const bool hasPiece = event.type == PropertyNotify && event.xproperty.state == PropertyNewValue;
      if (pieces_ ? hasPiece : event.type == SelectionNotify) readPiece();
    }
  }
  return std::exchange(copied_, std::nullopt);
}

}  // namespace pxc::remote
