#include "apps/pixelcrypt-remote/server/input_watchdog.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

// Xlib is included last, since its macros clash with other names.
#include <X11/extensions/XTest.h>

namespace pxc::remote {

void InputWatchdog::unmap(InputState* state) { munmap(state, sizeof *state); }

InputWatchdog::InputWatchdog(const std::string& displayName) {
  void* memory = mmap(nullptr, sizeof(InputState), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  std::array<int, 2> ends{};
  if (memory == MAP_FAILED || pipe2(ends.data(), O_CLOEXEC) != 0)
    failSystem("prepare", "the process that releases keys");
  state_.reset(new (memory) InputState{});
  File watched(ends[0], "a pipe");
  parentPipe_.emplace(ends[1], "a pipe");

  const pid_t child = fork();
  if (child < 0) failSystem("start", "the process that releases keys");
  if (child > 0) return;
  // A new session lets the watchdog survive a signal to the server's process group.
  setsid();
  parentPipe_.reset();
  bestEffort([&] {
    std::array<uint8_t, 1> nothing{};
    watched.read(nothing);
    undoAll(displayName);
  });
  std::_Exit(0);
}

void InputWatchdog::undoAll(const std::string& displayName) {
  if (*state_ == InputState{}) return;
  const DisplayHandle display = openDisplay(displayName);
  for (uint8_t number = UINT8_MAX; number > 0; --number) {
    if (state_->keys[number]) set(display.get(), {false, number}, false);
    if (state_->buttons[number]) set(display.get(), {true, number}, false);
    if (state_->assigned[number]) assign(display.get(), number, NoSymbol);
  }
}

void InputWatchdog::assign(XConnection* display, uint8_t key, unsigned long keysym) {
  state_->assigned[key] = true;
  // The keysym is the same with and without Shift.
  std::array<KeySym, 2> levels = {keysym, keysym};
  XChangeKeyboardMapping(display, key, levels.size(), levels.data(), 1);
  XSync(display, False);
  state_->assigned[key] = keysym != NoSymbol;
}

void InputWatchdog::set(XConnection* display, Control control, bool down) {
  bool& held = (control.isButton ? state_->buttons : state_->keys)[control.number];
  // Mark the control as held for the whole time that the display may have it down.
  held = true;
  (control.isButton ? XTestFakeButtonEvent : XTestFakeKeyEvent)(display, control.number, down ? True : False,
                                                                CurrentTime);
  XSync(display, False);
  held = down;
}

}  // namespace pxc::remote
