// Finds the key for a symbol in the shared display's layout, which need not be the viewer's.
#pragma once

#include <chrono>
#include <functional>
#include <map>

#include "apps/pixelcrypt-remote/link/records.h"
#include "apps/pixelcrypt-remote/server/input_watchdog.h"

namespace pxc::remote {

struct Stroke {
  uint8_t key;
  // The Shift keys to toggle while the key is pressed.
  std::vector<uint8_t> shiftKeys{};
  bool shiftIsDown = false;
};

class Keymap : public NonCopyable {
 public:
  Keymap(XConnection* display, InputWatchdog& watchdog) : display_(display), watchdog_(watchdog) {}
  ~Keymap() override;

  // A keysym that the layout lacks is assigned to a spare key. Returns nothing if every spare key is held.
  std::optional<Stroke> strokeFor(const KeyInput& input, const std::function<bool(uint8_t)>& isHeld);

 private:
  std::optional<uint8_t> reclaim(const std::function<bool(uint8_t)>& isHeld) const;

  XConnection* display_;
  InputWatchdog& watchdog_;
  std::map<uint8_t, std::chrono::steady_clock::time_point> borrowed_;  // with each key's latest use
  bool hasWarned_ = false;
};

}  // namespace pxc::remote
