// Puts the viewers' input on the shared display, and knows what each of them holds down.
#pragma once

#include "apps/pixelcrypt-remote/server/input_watchdog.h"
#include "apps/pixelcrypt-remote/server/keymap.h"

namespace pxc::remote {

class Injector : public NonCopyable {
 public:
  // Any address that tells one viewer from another.
  using Holder = const void*;

  Injector(XConnection* display, Guardian& guardian);

  void apply(Holder holder, const Input& input);
  void releaseAll(Holder holder);

 private:
  struct Hold {
    Holder holder;
    Control control;
    uint32_t name;  // the viewer's: a keysym, or the button
  };

  bool isHeld(Control control) const;
  void press(const Hold& hold);
  void pressKey(Holder holder, const KeyInput& key);
  void release(const std::function<bool(const Hold&)>& which);

  XConnection* display_;
  Guardian& guardian_;
  Keymap keymap_;
  std::vector<Hold> holds_;
};

}  // namespace pxc::remote
