// Injects the viewers' input into the shared display, and tracks what each viewer holds down.
#pragma once

#include "apps/pixelcrypt-remote/server/input_watchdog.h"
#include "apps/pixelcrypt-remote/server/keymap.h"

namespace pxc::remote {

class Injector : public NonCopyable {
 public:
  // Any pointer that identifies a viewer.
  using Holder = const void*;

  Injector(XConnection* display, InputWatchdog& watchdog);

  void apply(Holder holder, const Input& input);
  void releaseAll(Holder holder);

 private:
  struct Hold {
    Holder holder;
    Control control;
    uint32_t name;  // as the viewer sent it: a keysym, or a button number
  };

  bool isHeld(Control control) const;
  void press(const Hold& hold);
  void pressKey(Holder holder, const KeyInput& key);
  void release(const std::function<bool(const Hold&)>& which);

  XConnection* display_;
  InputWatchdog& watchdog_;
  Keymap keymap_;
  std::vector<Hold> holds_;
};

}  // namespace pxc::remote
