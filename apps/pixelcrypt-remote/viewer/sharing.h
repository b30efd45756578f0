// What the viewer's window exchanges with the server besides pictures and input: clipboards, its size and
// audio.
#pragma once

#include "apps/pixelcrypt-remote/viewer/connection.h"
#include "apps/pixelcrypt-remote/viewer/speaker.h"
#include "apps/pixelcrypt-remote/viewer/window.h"

namespace pxc::remote {

class Sharing {
 public:
  Sharing(ViewerWindow& window, Connection& connection, Features wanted)
      : window_(window), connection_(connection), wanted_(wanted) {}

  // Takes any record of the server's but a message.
  void take(const Record& record);
  // Call it before input is sent, so that a paste finds the text there.
  void sendClipboard();
  // Has the window follow the desktop's size, or else the desktop the window's.
  void matchSizes(Size desktop);

 private:
  void agreeOn(Features offered);
  void askForWindowSize();

  ViewerWindow& window_;
  Connection& connection_;
  Features wanted_;
  Features agreed_;
  std::optional<Speaker> speaker_;
  Bytes exchanged_;  // the text that both ends have, which is not sent back
  bool isClipboardRead_ = false;
  Size desktop_;
  Size windowSize_;
  std::optional<Clock::time_point> resizedAt_;  // set until the server is told
  std::optional<Clock::time_point> askedAt_;
};

}  // namespace pxc::remote
