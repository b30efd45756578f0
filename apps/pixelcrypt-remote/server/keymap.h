// Finds the key for a symbol in the shared display's layout, which need not be the viewer's.
#pragma once

#include <deque>
#include <functional>

#include "apps/pixelcrypt-remote/link/records.h"
#include "apps/pixelcrypt-remote/server/display.h"

namespace pxc::remote {

struct Stroke {
  uint8_t key;
  // To be flipped while the key is pressed.
  std::vector<uint8_t> shiftKeys{};
  bool shiftIsDown = false;
};

class Keymap : public Pinned {
 public:
  explicit Keymap(XConnection* display) : display_(display) {}
  ~Keymap() override;

  // A symbol that the layout lacks is given to a key that has none. Nothing if all of those are held.
  std::optional<Stroke> strokeFor(const KeyInput& input, const std::function<bool(uint8_t)>& isHeld);

 private:
  void assign(uint8_t key, unsigned long keysym);

  XConnection* display_;
  std::deque<uint8_t> borrowed_;  // the longest unused first
};

}  // namespace pxc::remote
