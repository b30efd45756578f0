// The shared display's CLIPBOARD selection, as ICCCM describes it. No call waits for another program.
#pragma once

#include <poll.h>

#include <optional>

#include "apps/pixelcrypt-remote/server/display.h"
#include "base/bytes.h"

union _XEvent;  // NOLINT(bugprone-reserved-identifier, readability-identifier-naming)

namespace pxc::remote {

class Clipboard : public NonCopyable {
 public:
  explicit Clipboard(const std::string& displayName);

  pollfd awaited() const;
  // Makes the text what the display's programs paste.
  void offer(Bytes text);
  // Answers programs that paste. Returns the latest text that one has copied since the last call.
  std::optional<Bytes> exchange();

 private:
  unsigned long atom(const char* name) const;
  void answerPaste(const _XEvent& event) const;
  void fetchCopy(unsigned long time);
  void readPiece();

  // It has a connection of its own, since Screen drains the other's events.
  DisplayHandle display_;
  int fixesEvents_ = 0;
  unsigned long window_;
  // Each copy is fetched through a new window, so that a late piece of an older one cannot join it.
  unsigned long fetcher_ = 0;
  Bytes offered_;
  std::optional<Bytes> pieces_;  // set during an incremental transfer
  std::optional<Bytes> copied_;
};

}  // namespace pxc::remote
