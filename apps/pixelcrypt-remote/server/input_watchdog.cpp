#include "apps/pixelcrypt-remote/server/input_watchdog.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

// Last, for its macros.
#include <X11/extensions/XTest.h>

namespace pxc::remote {

void Guardian::unmap(Traces* traces) { munmap(traces, sizeof *traces); }

Guardian::Guardian(const std::string& displayName) {
  void* memory = mmap(nullptr, sizeof(Traces), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  std::array<int, 2> ends{};
  if (memory == MAP_FAILED || pipe2(ends.data(), O_CLOEXEC) != 0)
    failSystem("prepare", "the process that releases keys");
  traces_.reset(new (memory) Traces{});
  File watched(ends[0], "a pipe");
  lifeline_.emplace(ends[1], "a pipe");

  const pid_t child = fork();
  if (child < 0) failSystem("start", "the process that releases keys");
  if (child > 0) return;
  // What kills the server's process group then spares this one.
  setsid();
  lifeline_.reset();
  bestEffort([&] {
    std::array<uint8_t, 1> nothing{};
    watched.read(nothing);
    undoAll(displayName);
  });
  std::_Exit(0);
}

void Guardian::undoAll(const std::string& displayName) {
  if (*traces_ == Traces{}) return;
  const DisplayHandle display = openDisplay(displayName);
  for (uint8_t number = UINT8_MAX; number > 0; --number) {
    if (traces_->keys[number]) set(display.get(), {false, number}, false);
    if (traces_->buttons[number]) set(display.get(), {true, number}, false);
    if (traces_->assigned[number]) assign(display.get(), number, NoSymbol);
  }
}

void Guardian::assign(XConnection* display, uint8_t key, unsigned long keysym) {
  traces_->assigned[key] = true;
  // With Shift and without.
  std::array<KeySym, 2> levels = {keysym, keysym};
  XChangeKeyboardMapping(display, key, levels.size(), levels.data(), 1);
  XSync(display, False);
  traces_->assigned[key] = keysym != NoSymbol;
}

void Guardian::set(XConnection* display, Control control, bool down) {
  bool& held = (control.isButton ? traces_->buttons : traces_->keys)[control.number];
  // It is marked for all the time that the display may have it down.
  held = true;
  (control.isButton ? XTestFakeButtonEvent : XTestFakeKeyEvent)(display, control.number, down ? True : False,
                                                                CurrentTime);
  XSync(display, False);
  held = down;
}

}  // namespace pxc::remote
