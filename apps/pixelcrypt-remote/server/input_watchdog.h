// An X server keeps a faked key down after the program that pressed it has died. So a second process watches
// this one, and undoes what it leaves.
#pragma once

#include <array>

#include "apps/pixelcrypt-remote/server/display.h"
#include "base/file.h"

namespace pxc::remote {

// A key by its code, or a mouse button.
struct Control {
  bool isButton;
  uint8_t number;
  bool operator==(const Control&) const = default;
};

class Guardian : public NonCopyable {
 public:
  // It forks, so make it before there is a secret, a socket or a thread.
  explicit Guardian(const std::string& displayName);

  // Presses or releases it, through XTest.
  void set(XConnection* display, Control control, bool down);
  // Gives a spare key a symbol, or with 0 takes it away.
  void assign(XConnection* display, uint8_t key, unsigned long keysym);

 private:
  struct Traces {
    std::array<bool, 256> keys;
    std::array<bool, 256> buttons;
    std::array<bool, 256> assigned;
    bool operator==(const Traces&) const = default;
  };

  static void unmap(Traces* traces);
  void undoAll(const std::string& displayName);

  Owned<Traces, unmap> traces_;  // in memory that both processes share
  std::optional<File> lifeline_;
};

}  // namespace pxc::remote
