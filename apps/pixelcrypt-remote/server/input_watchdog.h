// An X server keeps an XTest key down after the program that pressed it has died. So a watchdog process waits
// for this one to exit, and undoes the input state that it leaves.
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

class InputWatchdog : public NonCopyable {
 public:
  // The constructor forks, so call it before any secret, socket or thread exists.
  explicit InputWatchdog(const std::string& displayName);

  // Presses or releases the key or button through XTest.
  void set(XConnection* display, Control control, bool down);
  // Assigns a keysym to a spare key. A keysym of 0 clears it.
  void assign(XConnection* display, uint8_t key, unsigned long keysym);

 private:
  struct InputState {
    std::array<bool, 256> keys;
    std::array<bool, 256> buttons;
    std::array<bool, 256> assigned;
    bool operator==(const InputState&) const = default;
  };

  static void unmap(InputState* state);
  void undoAll(const std::string& displayName);

  Owned<InputState, unmap> state_;  // in memory that both processes share
  std::optional<File> parentPipe_;
};

}  // namespace pxc::remote
