// An X server keeps a faked key down after the program that pressed it has died. So a second process watches
// this one, and releases what it leaves held.
#pragma once

#include <array>

#include "apps/pixelcrypt-remote/server/display.h"
#include "core/file.h"

namespace pxc::remote {

// A key by its code, or a mouse button.
struct Control {
  bool isButton;
  uint8_t number;
  bool operator==(const Control&) const = default;
};

class Guardian : public Pinned {
 public:
  // It forks, so make it before there is a secret, a socket or a thread.
  explicit Guardian(const std::string& displayName);

  // Presses or releases it, through XTest.
  void set(XConnection* display, Control control, bool down);

 private:
  using Held = std::array<std::array<bool, 256>, 2>;
  static void unmap(Held* held);
  void releaseAll(const std::string& displayName);

  Owned<Held, unmap> held_;  // in memory that both processes share
  std::optional<File> lifeline_;
};

}  // namespace pxc::remote
