// Turns GLFW's key and character events into X11 keysyms. What is typed goes as characters, so that the
// viewer's own layout, dead keys and input method count.
#pragma once

#include <map>

#include "apps/pixelcrypt-remote/link/records.h"

namespace pxc::remote {

class Keyboard {
 public:
  explicit Keyboard(std::vector<Input>& inputs) : inputs_(inputs) {}

  void onKey(int key, int scancode, int action, int modifiers);
  void onCharacter(uint32_t character);
  // Flushes a pending key press. Call it before any other input and after the last event, since a key that
  // has produced no character by then never will.
  void settle();
  // Does the same before a key or button press, and uses that event's modifiers to tell right Alt from AltGr.
  void learnModifiers(int modifiers);
  void releaseAll();

 private:
  struct Press {
    int key;
    int scancode;
    int modifiers;
  };

  void press(int scancode, uint32_t keysym, bool literal);
  void release(int scancode);

  std::vector<Input>& inputs_;
  std::optional<Press> pending_;
  std::optional<int> unsentRightAlt_;  // the scancode of a right Alt that may still be AltGr
  std::map<int, uint32_t> held_;
};

}  // namespace pxc::remote
