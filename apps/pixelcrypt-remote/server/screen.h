// The shared display's pixels and cursor, through XDamage, XShm and XFixes.
#pragma once

#include <pixelcrypt/desktop.h>
#include <poll.h>

#include <vector>

#include "apps/pixelcrypt-remote/server/display.h"
#include "codec/picture.h"

namespace pxc::remote {

struct CursorPicture {
  std::vector<uint32_t> pixels;
  Size size;
  Point hotSpot;
};

struct ScreenChanges {
  std::vector<pxc_rectangle> damage;
  bool cursorShape = false;
  bool pointer = false;

  bool any() const { return !damage.empty() || cursorShape || pointer; }
};

class Screen : public NonCopyable {
 public:
  explicit Screen(XConnection* display);
  ~Screen() override;

  pollfd awaited() const;
  // Drains the display's events. Returns true if there is something to capture.
  bool hasChanged();
  // Updates the pixels, the cursor and the pointer position.
  ScreenChanges capture();

  // Returns nothing while the display is changing its size.
  std::optional<pxc_pixels> pixels() const;
  const CursorPicture& cursor() const { return cursor_; }
  // The position is negative if the pointer is on another screen.
  std::pair<int, int> pointer() const { return pointer_; }

 private:
  class SharedImage;

  std::vector<pxc_rectangle> capturePixels();
  void captureCursor();

  XConnection* display_;
  unsigned long root_;
  int damageEvents_ = 0;
  int fixesEvents_ = 0;
  // Closing the display frees these two.
  unsigned long damage_ = 0;
  unsigned long region_ = 0;
  std::unique_ptr<SharedImage> image_;
  CursorPicture cursor_;
  std::pair<int, int> pointer_;
  bool damaged_ = true;
  bool imageIsWhole_ = false;
  bool cursorChanged_ = true;
};

}  // namespace pxc::remote
