#include "apps/pixelcrypt-remote/viewer/keyboard.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <X11/XF86keysym.h>
#include <X11/keysym.h>
#include <linux/input-event-codes.h>

#include <array>
#include <utility>

#include "apps/common/glfw.h"

namespace pxc::remote {
namespace {

// Caps Lock and Num Lock are not sent, since the viewer's characters already reflect them.
uint32_t keysymOfFunctionKey(int key, int modifiers) {
  static const std::map<int, uint32_t> kNamed = {{GLFW_KEY_ESCAPE, XK_Escape},
                                                 {GLFW_KEY_ENTER, XK_Return},
                                                 {GLFW_KEY_TAB, XK_Tab},
                                                 {GLFW_KEY_BACKSPACE, XK_BackSpace},
                                                 {GLFW_KEY_INSERT, XK_Insert},
                                                 {GLFW_KEY_DELETE, XK_Delete},
                                                 {GLFW_KEY_RIGHT, XK_Right},
                                                 {GLFW_KEY_LEFT, XK_Left},
                                                 {GLFW_KEY_DOWN, XK_Down},
                                                 {GLFW_KEY_UP, XK_Up},
                                                 {GLFW_KEY_PAGE_UP, XK_Prior},
                                                 {GLFW_KEY_PAGE_DOWN, XK_Next},
                                                 {GLFW_KEY_HOME, XK_Home},
                                                 {GLFW_KEY_END, XK_End},
                                                 {GLFW_KEY_SCROLL_LOCK, XK_Scroll_Lock},
                                                 {GLFW_KEY_PRINT_SCREEN, XK_Print},
                                                 {GLFW_KEY_PAUSE, XK_Pause},
                                                 {GLFW_KEY_MENU, XK_Menu},
                                                 {GLFW_KEY_KP_ENTER, XK_KP_Enter},
                                                 {GLFW_KEY_KP_DECIMAL, XK_Delete},
                                                 {GLFW_KEY_LEFT_SHIFT, XK_Shift_L},
                                                 {GLFW_KEY_RIGHT_SHIFT, XK_Shift_R},
                                                 {GLFW_KEY_LEFT_CONTROL, XK_Control_L},
                                                 {GLFW_KEY_RIGHT_CONTROL, XK_Control_R},
                                                 {GLFW_KEY_LEFT_ALT, XK_Alt_L},
                                                 {GLFW_KEY_LEFT_SUPER, XK_Super_L},
                                                 {GLFW_KEY_RIGHT_SUPER, XK_Super_R}};
  constexpr std::array<uint32_t, 10> kKeypad = {XK_Insert,   XK_End,   XK_Down, XK_Next, XK_Left,
                                                XK_KP_Begin, XK_Right, XK_Home, XK_Up,   XK_Prior};
  if (key >= GLFW_KEY_F1 && key <= GLFW_KEY_F25) return XK_F1 + key - GLFW_KEY_F1;
  if (key >= GLFW_KEY_KP_0 && key <= GLFW_KEY_KP_9)
    return (modifiers & (GLFW_MOD_NUM_LOCK | GLFW_MOD_SHIFT)) == GLFW_MOD_NUM_LOCK
               ? XK_0 + key - GLFW_KEY_KP_0
               : kKeypad[key - GLFW_KEY_KP_0];
  const auto named = kNamed.find(key);
  return named != kNamed.end() ? named->second : 0;
}

// GLFW has no numbers for these. Its scancode is Linux's, to which X11 adds 8.
uint32_t keysymOfMediaKey(int scancode) {
  static const std::map<int, uint32_t> kMedia = {{KEY_MUTE, XF86XK_AudioMute},
                                                 {KEY_VOLUMEDOWN, XF86XK_AudioLowerVolume},
                                                 {KEY_VOLUMEUP, XF86XK_AudioRaiseVolume},
                                                 {KEY_NEXTSONG, XF86XK_AudioNext},
                                                 {KEY_PLAYPAUSE, XF86XK_AudioPlay},
                                                 {KEY_PREVIOUSSONG, XF86XK_AudioPrev},
                                                 {KEY_STOPCD, XF86XK_AudioStop}};
  const auto found = kMedia.find(app::isWayland() ? scancode : scancode - 8);
  return found != kMedia.end() ? found->second : 0;
}

uint32_t keysymOfCharacter(uint32_t character) {
  return character < 0x100 ? character : 0x1000000 + character;
}

// Returns the keysym for a key pressed with Control or Alt. On a non-Latin layout, shortcuts follow the US
// layout, as GLFW's key numbers do.
uint32_t keysymOfShortcut(int key, int scancode) {
  const char* name = glfwGetKeyName(key, scancode);
  if (name != nullptr && name[0] >= ' ' && name[0] <= '~') return name[0];
  if (key >= GLFW_KEY_A && key <= GLFW_KEY_Z) return XK_a + key - GLFW_KEY_A;
  return key >= GLFW_KEY_SPACE && key <= GLFW_KEY_GRAVE_ACCENT ? key : 0;
}

}  // namespace

// Only characters are repeated, since the server holds any other key down.
void Keyboard::press(int scancode, uint32_t keysym, bool literal) {
  if (keysym == 0) return;
  const auto [held, isNew] = held_.emplace(scancode, keysym);
  if (isNew || (literal && held->second == keysym)) inputs_.emplace_back(KeyInput{keysym, true, literal});
}

void Keyboard::learnModifiers(int modifiers) {
  settle();
  if (unsentRightAlt_ && (modifiers & GLFW_MOD_ALT) != 0) press(*unsentRightAlt_, XK_Alt_R, false);
}

void Keyboard::release(int scancode) {
  if (unsentRightAlt_ == scancode) unsentRightAlt_.reset();
  if (const auto held = held_.extract(scancode)) inputs_.emplace_back(KeyInput{held.mapped(), false});
}

void Keyboard::onKey(int key, int scancode, int action, int modifiers) {
  settle();
  if (action == GLFW_RELEASE) return release(scancode);
  // Right Alt may be AltGr, which only the next event's modifiers reveal.
  if (key == GLFW_KEY_RIGHT_ALT) {
    unsentRightAlt_ = scancode;
    return;
  }
  learnModifiers(modifiers);
  pending_ = {key, scancode, modifiers};
}

void Keyboard::onCharacter(uint32_t character) {
  const uint32_t keysym = keysymOfCharacter(character);
  if (const auto key = std::exchange(pending_, std::nullopt)) return press(key->scancode, keysym, true);
  inputs_.insert(inputs_.end(), {KeyInput{keysym, true, true}, KeyInput{keysym, false}});
}

void Keyboard::settle() {
  const std::optional<Press> key = std::exchange(pending_, std::nullopt);
  if (!key) return;
  const uint32_t keysym = key->key == GLFW_KEY_UNKNOWN ? keysymOfMediaKey(key->scancode)
                                                       : keysymOfFunctionKey(key->key, key->modifiers);
  const bool isShortcut = keysym == 0 && (key->modifiers & (GLFW_MOD_CONTROL | GLFW_MOD_ALT)) != 0;
  press(key->scancode, isShortcut ? keysymOfShortcut(key->key, key->scancode) : keysym, false);
}

void Keyboard::releaseAll() {
  settle();
  unsentRightAlt_.reset();
  while (!held_.empty()) release(held_.begin()->first);
}

}  // namespace pxc::remote
