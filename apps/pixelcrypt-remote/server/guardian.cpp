#include "apps/pixelcrypt-remote/server/guardian.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

// Last, for its macros.
#include <X11/extensions/XTest.h>

namespace pxc::remote {

void Guardian::unmap(Held* held) { munmap(held, sizeof *held); }

Guardian::Guardian(const std::string& displayName) {
  void* memory = mmap(nullptr, sizeof(Held), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  std::array<int, 2> ends{};
  if (memory == MAP_FAILED || pipe2(ends.data(), O_CLOEXEC) != 0)
    failSystem("prepare", "the process that releases keys");
  held_.reset(new (memory) Held{});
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
    releaseAll(displayName);
  });
  std::_Exit(0);
}

void Guardian::releaseAll(const std::string& displayName) {
  if (*held_ == Held{}) return;
  const DisplayHandle display = openDisplay(displayName);
  for (const bool isButton : {false, true}) {
    for (size_t number = 0; number < held_->front().size(); ++number) {
      if ((*held_)[isButton ? 1 : 0][number])
        set(display.get(), {isButton, static_cast<uint8_t>(number)}, false);
    }
  }
}

void Guardian::set(XConnection* display, Control control, bool down) {
  bool& held = (*held_)[control.isButton ? 1 : 0][control.number];
  // It is marked for all the time that the display may have it down.
  held = true;
  (control.isButton ? XTestFakeButtonEvent : XTestFakeKeyEvent)(display, control.number, down ? True : False,
                                                                CurrentTime);
  XSync(display, False);
  held = down;
}

}  // namespace pxc::remote
