#include "apps/pixelcrypt-remote/server/injector.h"

#include <algorithm>

// Xlib is included last, since its macros clash with other names.
#include <X11/extensions/XTest.h>

namespace pxc::remote {

Injector::Injector(XConnection* display, InputWatchdog& watchdog)
    : display_(display), watchdog_(watchdog), keymap_(display, watchdog) {
  int unused = 0;
  requireExtension(XTestQueryExtension(display, &unused, &unused, &unused, &unused) != 0, "XTEST");
  // Otherwise a program that grabs the whole server and waits for a click would wait for ever.
  XTestGrabControl(display, True);
}

bool Injector::isHeld(Control control) const {
  return std::ranges::find(holds_, control, &Hold::control) != holds_.end();
}

void Injector::press(const Hold& hold) {
  // The display ignores a second press, and the key may now stand for another character.
  if (isHeld(hold.control) && !hold.control.isButton) watchdog_.set(display_, hold.control, false);
  std::erase_if(holds_,
                [&](const Hold& old) { return old.holder == hold.holder && old.control == hold.control; });
  holds_.push_back(hold);
  watchdog_.set(display_, hold.control, true);
}

void Injector::pressKey(Holder holder, const KeyInput& key) {
  // The display repeats a held key by itself.
  const auto isThis = [&](const Hold& hold) {
    return hold.holder == holder && !hold.control.isButton && hold.name == key.keysym;
  };
  if (std::ranges::any_of(holds_, isThis)) return;
  const std::optional<Stroke> stroke = keymap_.strokeFor(key, [&](uint8_t code) {
    return isHeld({false, code});
  });
  if (!stroke) return;
  for (const uint8_t shift : stroke->shiftKeys) watchdog_.set(display_, {false, shift}, !stroke->shiftIsDown);
  press({holder, {false, stroke->key}, key.keysym});
  // If the key stayed down, it would auto-repeat as its other character once Shift is restored. The viewer's
  // repeats are used instead.
  if (!stroke->shiftKeys.empty())
    release([&](const Hold& hold) { return hold.control == Control{false, stroke->key}; });
  for (const uint8_t shift : stroke->shiftKeys) watchdog_.set(display_, {false, shift}, stroke->shiftIsDown);
}

// A key or button that another viewer also holds stays down.
void Injector::release(const std::function<bool(const Hold&)>& which) {
  for (auto hold = holds_.begin(); (hold = std::find_if(hold, holds_.end(), which)) != holds_.end();) {
    const Control control = hold->control;
    hold = holds_.erase(hold);
    if (!isHeld(control)) watchdog_.set(display_, control, false);
  }
}

void Injector::apply(Holder holder, const Input& input) {
  const auto releaseNamed = [&](bool isButton, uint32_t name) {
    release([&](const Hold& hold) {
      return hold.holder == holder && hold.control.isButton == isButton && hold.name == name;
    });
  };
  if (const auto* key = std::get_if<KeyInput>(&input))
    return key->down ? pressKey(holder, *key) : releaseNamed(false, key->keysym);
  if (const auto* button = std::get_if<ButtonInput>(&input))
    return button->down ? press({holder, {true, button->button}, button->button})
                        : releaseNamed(true, button->button);
  const auto [x, y] = std::get<MotionInput>(input);
  XTestFakeMotionEvent(display_, DefaultScreen(display_), std::min<int>(x, INT16_MAX),
                       std::min<int>(y, INT16_MAX), CurrentTime);
}

void Injector::releaseAll(Holder holder) {
  release([&](const Hold& hold) { return hold.holder == holder; });
}

}  // namespace pxc::remote
