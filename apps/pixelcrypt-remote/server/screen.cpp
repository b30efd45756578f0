#include "apps/pixelcrypt-remote/server/screen.h"

#include <sys/shm.h>

#include <algorithm>

#include "base/file.h"
#include "codec/desktop_update.h"
// Xlib is included last, since its macros clash with other names.
#include <X11/Xutil.h>
#include <X11/extensions/XShm.h>
#include <X11/extensions/Xdamage.h>

namespace pxc::remote {
namespace {

void destroyImage(XImage* image) { XDestroyImage(image); }

// Before 23.1, Xwayland has no extension of its name, and only its outputs tell.
bool isXwayland(Display* display) {
  int unused = 0;
  if (XQueryExtension(display, "XWAYLAND", &unused, &unused, &unused) != 0) return true;
  const std::vector<Output> outputs = activeOutputs(display);
  return !outputs.empty() && outputs.front().name.starts_with("XWAYLAND");
}

Size sizeOfRoot(Display* display) {
  XWindowAttributes root{};
  XGetWindowAttributes(display, DefaultRootWindow(display), &root);
  return {static_cast<uint32_t>(root.width), static_cast<uint32_t>(root.height)};
}

}  // namespace

class Screen::SharedImage : public NonCopyable {
 public:
  SharedImage(Display* display, Size size) : display_(display), size_(size) {
    checkPictureSize(size);
    const int screen = DefaultScreen(display);
    image_.reset(XShmCreateImage(display, DefaultVisual(display, screen), DefaultDepth(display, screen),
                                 ZPixmap, nullptr, &segment_, size.width, size.height));
    if (!image_ || image_->bits_per_pixel != 32 || image_->red_mask != 0xff0000 ||
        image_->blue_mask != 0xff || image_->byte_order != LSBFirst)
      fail(PXC_ERROR_UNSUPPORTED, "the display's depth is {}; start it with a depth of 24",
           DefaultDepth(display, screen));

    segment_.shmid = shmget(IPC_PRIVATE, stride() * size.height, IPC_CREAT | 0600);
    if (segment_.shmid < 0) failSystem("make", "memory to share with the display");
    void* memory = shmat(segment_.shmid, nullptr, 0);
    // Linux still lets the display attach a removed segment, and frees it however this program ends.
    shmctl(segment_.shmid, IPC_RMID, nullptr);
    if (reinterpret_cast<intptr_t>(memory) == -1) failSystem("map", "memory to share with the display");
    memory_.reset(memory);
    segment_.shmaddr = image_->data = static_cast<char*>(memory);
    requestsSucceeded(display);
    XShmAttach(display, &segment_);
    if (!requestsSucceeded(display))
      fail(PXC_ERROR_UNSUPPORTED,
           "the display cannot share memory with this program; serve it from its own machine and container");
  }
  ~SharedImage() override { XShmDetach(display_, &segment_); }

  Size size() const { return size_; }
  pxc_pixels pixels() const {
    return {sizeof(pxc_pixels), memory_.get(), stride(), size_.width, size_.height, PXC_PIXELS_BGRA};
  }

  // Only whole rows are captured, because the display writes them contiguously.
  bool captureRows(int top, int bottom) {
    XImage band = *image_;
    band.data += stride() * top;
    band.height = bottom - top;
    return XShmGetImage(display_, DefaultRootWindow(display_), &band, 0, top, AllPlanes) != 0;
  }

 private:
  size_t stride() const { return image_->bytes_per_line; }

  Display* display_;
  Size size_;
  XShmSegmentInfo segment_{};
  Owned<void, shmdt> memory_;
  Owned<XImage, destroyImage> image_;
};

Screen::Screen(XConnection* display) : display_(display), root_(DefaultRootWindow(display)) {
  int unused = 0;
  if (isXwayland(display))
    fail(PXC_ERROR_UNSUPPORTED,
         "this display is Xwayland, which hides the desktop from its programs; log in to an Xorg session, or "
         "share Xvfb");
  requireExtension(XShmQueryExtension(display) != 0, "MIT-SHM");
  requireExtension(XDamageQueryExtension(display, &damageEvents_, &unused) != 0, "DAMAGE");
  requireExtension(XFixesQueryExtension(display, &fixesEvents_, &unused) != 0, "XFIXES");
  damage_ = XDamageCreate(display, root_, XDamageReportNonEmpty);
  region_ = XFixesCreateRegion(display, nullptr, 0);
  XFixesSelectCursorInput(display, root_, XFixesDisplayCursorNotifyMask);
  XSelectInput(display, root_, StructureNotifyMask);
  image_ = std::make_unique<SharedImage>(display, sizeOfRoot(display));
}

Screen::~Screen() = default;

pollfd Screen::awaited() const { return {ConnectionNumber(display_), POLLIN}; }

bool Screen::hasChanged() {
  while (XPending(display_) > 0) {
    XEvent event;
    XNextEvent(display_, &event);
    if (event.type == ConfigureNotify) imageIsWhole_ = false;
    if (event.type == damageEvents_ + XDamageNotify) damaged_ = true;
    if (event.type == fixesEvents_ + XFixesCursorNotify) cursorChanged_ = true;
  }
  return damaged_ || cursorChanged_ || !imageIsWhole_;
}

std::vector<pxc_rectangle> Screen::capturePixels() {
  // Anything that is drawn after this counts as new damage.
  XDamageSubtract(display_, damage_, None, region_);
  damaged_ = false;
  if (!imageIsWhole_) {
    const Size size = sizeOfRoot(display_);
    if (size != image_->size()) image_ = std::make_unique<SharedImage>(display_, size);
    imageIsWhole_ = image_->captureRows(0, static_cast<int>(size.height));
    return {{0, 0, size.width, size.height}};
  }

  int count = 0;
  const XData<XRectangle> parts(XFixesFetchRegion(display_, region_, &count));
  std::vector<pxc_rectangle> damage;
  const auto height = static_cast<int>(image_->size().height);
  int top = height;
  int bottom = 0;
  for (const XRectangle& part : std::span(parts.get(), parts ? count : 0)) {
    damage.push_back({part.x, part.y, part.width, part.height});
    top = std::clamp<int>(part.y, 0, top);
    bottom = std::clamp(part.y + part.height, bottom, height);
  }
  if (top < bottom) imageIsWhole_ = image_->captureRows(top, bottom);
  return damage;
}

// A cursor over the size limit is cropped around its hot spot.
void Screen::captureCursor() {
  const XData<XFixesCursorImage> image(XFixesGetCursorImage(display_));
  if (!image || image->width == 0 || image->height == 0) return;
  const Size size = {std::min<uint32_t>(image->width, kMaxCursorSide),
                     std::min<uint32_t>(image->height, kMaxCursorSide)};
  const Point hotSpot = {std::min<uint32_t>(image->xhot, image->width - 1),
                         std::min<uint32_t>(image->yhot, image->height - 1)};
  const Point corner = {std::min(hotSpot.x, image->width - size.width),
                        std::min(hotSpot.y, image->height - size.height)};
  cursor_ = {{}, size, {hotSpot.x - corner.x, hotSpot.y - corner.y}};
  for (size_t y = corner.y; y < corner.y + size.height; ++y) {
    for (const unsigned long pixel : std::span(image->pixels + y * image->width + corner.x, size.width))
      cursor_.pixels.push_back(static_cast<uint32_t>(pixel));
  }
}

ScreenChanges Screen::capture() {
  hasChanged();
  ScreenChanges changes{.cursorShape = std::exchange(cursorChanged_, false)};
  if (damaged_ || !imageIsWhole_) changes.damage = capturePixels();
  if (changes.cursorShape) captureCursor();

  const std::pair<int, int> before = pointer_;
  Window window = None;
  int inWindow = 0;
  unsigned buttons = 0;
  if (XQueryPointer(display_, root_, &window, &window, &pointer_.first, &pointer_.second, &inWindow,
                    &inWindow, &buttons) == 0)
    pointer_ = {-1, -1};
  changes.pointer = pointer_ != before;
  return changes;
}

std::optional<pxc_pixels> Screen::pixels() const {
  return imageIsWhole_ ? std::optional(image_->pixels()) : std::nullopt;
}

}  // namespace pxc::remote
