#include "apps/pixelcrypt-remote/server/keymap.h"

#include <thread>

#include "apps/common/terminal.h"
// Xlib is included last, since its macros clash with other names.
#include <X11/XKBlib.h>
#include <X11/keysym.h>

namespace pxc::remote {
namespace {

// A program looks a key up only when it reads the press, so a key must keep its symbol for a while.
constexpr auto kLookUpTime = std::chrono::milliseconds(150);

void freeLayout(XkbDescPtr layout) { XkbFreeKeyboard(layout, 0, True); }

// A snapshot of the keyboard layout and the modifiers.
class Layout {
 public:
  explicit Layout(Display* display)
      : keys_(XkbGetMap(display, XkbKeyTypesMask | XkbKeySymsMask, XkbUseCoreKbd)) {
    XkbGetState(display, XkbUseCoreKbd, &state_);
  }

  unsigned modifiers() const { return state_.mods; }

  std::optional<uint8_t> find(KeySym keysym, unsigned modifiers) const {
    return firstKey([&](KeyCode key) {
      unsigned consumed = 0;
      KeySym typed = NoSymbol;
      XkbTranslateKeyCode(keys_.get(), key, XkbBuildCoreState(modifiers, state_.group), &consumed, &typed);
      return typed == keysym;
    });
  }

  std::optional<uint8_t> findBlank() const {
    // Toolkits treat the lowest key code as no key.
    return firstKey([&](KeyCode key) { return key > keys_->min_key_code && XkbKeyNumSyms(keys_, key) == 0; });
  }

 private:
  std::optional<uint8_t> firstKey(const std::function<bool(KeyCode)>& fits) const {
    if (!keys_) return std::nullopt;
    for (int key = keys_->min_key_code; key <= keys_->max_key_code; ++key) {
      if (fits(static_cast<KeyCode>(key))) return key;
    }
    return std::nullopt;
  }

  Owned<XkbDescRec, freeLayout> keys_;
  XkbStateRec state_{};
};

std::optional<Stroke> strokeIn(const Layout& layout, const KeyInput& input,
                               const std::function<bool(uint8_t)>& isHeld) {
  const unsigned modifiers = input.literal ? layout.modifiers() : 0;
  if (const auto key = layout.find(input.keysym, modifiers)) return Stroke{*key};
  const auto key = layout.find(input.keysym, modifiers ^ ShiftMask);
  if (!key) return std::nullopt;
  Stroke stroke{*key, {}, (layout.modifiers() & ShiftMask) != 0};
  if (!input.literal && stroke.shiftIsDown) return stroke;
  for (const KeySym shift : {XK_Shift_L, XK_Shift_R}) {
    const auto shiftKey = layout.find(shift, 0);
    if (shiftKey && (stroke.shiftIsDown ? isHeld(*shiftKey) : stroke.shiftKeys.empty()))
      stroke.shiftKeys.push_back(*shiftKey);
  }
  return stroke;
}

}  // namespace

Keymap::~Keymap() {
  for (const auto& [key, used] : borrowed_) watchdog_.assign(display_, key, NoSymbol);
}

std::optional<uint8_t> Keymap::reclaim(const std::function<bool(uint8_t)>& isHeld) const {
  std::optional<uint8_t> oldest;
  for (const auto& [key, used] : borrowed_) {
    if (!isHeld(key) && (!oldest || used < borrowed_.at(*oldest))) oldest = key;
  }
  if (oldest) std::this_thread::sleep_until(borrowed_.at(*oldest) + kLookUpTime);
  return oldest;
}

std::optional<Stroke> Keymap::strokeFor(const KeyInput& input, const std::function<bool(uint8_t)>& isHeld) {
  const Layout layout(display_);
  if (std::optional<Stroke> stroke = strokeIn(layout, input, isHeld)) {
    if (borrowed_.contains(stroke->key)) borrowed_[stroke->key] = std::chrono::steady_clock::now();
    return stroke;
  }
  std::optional<uint8_t> key = layout.findBlank();
  if (!key) key = reclaim(isHeld);
  if (!key) {
    if (!std::exchange(hasWarned_, true))
      app::warn(
          "a character was dropped: the display's layout lacks it, and has no spare key; give it the "
          "viewer's layout");
    return std::nullopt;
  }
  watchdog_.assign(display_, *key, input.keysym);
  borrowed_[*key] = std::chrono::steady_clock::now();
  return Stroke{*key};
}

}  // namespace pxc::remote
