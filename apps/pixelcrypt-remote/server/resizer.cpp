#include "apps/pixelcrypt-remote/server/resizer.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "apps/common/terminal.h"
#include "base/error.h"
// Xlib is included last, since its macros clash with other names.
#include <X11/extensions/Xrandr.h>

namespace pxc::remote {
namespace {

// Xvfb and Xorg's dummy driver start their outputs' names with these.
constexpr std::array<std::string_view, 2> kVirtualOutputs = {"screen", "DUMMY"};

using Resources = Owned<XRRScreenResources, XRRFreeScreenResources>;

}  // namespace

Resizer::Resizer(XConnection* display)
    : display_(display),
      root_(DefaultRootWindow(display)),
      millimetresPerPixel_(1.0 * DisplayWidthMM(display, DefaultScreen(display)) /
                           DisplayWidth(display, DefaultScreen(display))) {
  const std::vector<Output> outputs = activeOutputs(display);
  const auto isNamed = [&](std::string_view start) { return outputs[0].name.starts_with(start); };
  if (outputs.size() != 1 || std::ranges::none_of(kVirtualOutputs, isNamed)) return;
  output_ = outputs[0].id;
  crtc_ = outputs[0].crtc;
}

Resizer::~Resizer() {
  if (madeMode_ != None && currentMode().id == madeMode_) show(original_);
  dropMadeMode();
}

Resizer::Mode Resizer::currentMode() const {
  const Resources resources(XRRGetScreenResourcesCurrent(display_, root_));
  const Owned<XRRCrtcInfo, XRRFreeCrtcInfo> crtc(XRRGetCrtcInfo(display_, resources.get(), crtc_));
  return crtc ? Mode{crtc->mode, {crtc->width, crtc->height}} : Mode{};
}

// A server that was killed has left its mode behind, and a name cannot be made twice.
Resizer::Mode Resizer::modeFor(Size size) const {
  std::string name = fmt::format("pixelcrypt-{}x{}", size.width, size.height);
  const Resources resources(XRRGetScreenResourcesCurrent(display_, root_));
  for (const XRRModeInfo& mode : std::span(resources->modes, resources->nmode)) {
    if (mode.name == name) return {mode.id, size};
  }
  XRRModeInfo mode{.width = size.width,
                   .height = size.height,
                   .dotClock = 60UL * size.width * size.height,
                   .hTotal = size.width,
                   .vTotal = size.height,
                   .name = name.data(),
                   .nameLength = static_cast<unsigned>(name.size())};
  return {XRRCreateMode(display_, root_, &mode), size};
}

// The screen must hold its CRTC at every step, so that is off meanwhile, and no other program may see it.
bool Resizer::show(const Mode& mode) const {
  const Resources resources(XRRGetScreenResourcesCurrent(display_, root_));
  RROutput output = output_;
  requestsSucceeded(display_);
  XGrabServer(display_);
  XRRAddOutputMode(display_, output, mode.id);
  XRRSetCrtcConfig(display_, resources.get(), crtc_, CurrentTime, 0, 0, None, RR_Rotate_0, nullptr, 0);
  const auto inMillimetres = [&](uint32_t side) {
    return std::max(1, static_cast<int>(side * millimetresPerPixel_));
  };
  XRRSetScreenSize(display_, root_, static_cast<int>(mode.size.width), static_cast<int>(mode.size.height),
                   inMillimetres(mode.size.width), inMillimetres(mode.size.height));
  const int status =
      XRRSetCrtcConfig(display_, resources.get(), crtc_, CurrentTime, 0, 0, mode.id, RR_Rotate_0, &output, 1);
  XUngrabServer(display_);
  return requestsSucceeded(display_) && status == RRSetConfigSuccess;
}

void Resizer::dropMadeMode() {
  if (madeMode_ == None) return;
  XRRDeleteOutputMode(display_, output_, madeMode_);
  XRRDestroyMode(display_, std::exchange(madeMode_, None));
  requestsSucceeded(display_);
}

void Resizer::resize(Size size) {
  std::array<int, 2> least{};
  std::array<int, 2> most{};
  if (XRRGetScreenSizeRange(display_, root_, least.data(), &least[1], most.data(), &most[1]) == 0) return;
  size = {std::clamp<uint32_t>(size.width, least[0], most[0]),
          std::clamp<uint32_t>(size.height, least[1], most[1])};
  const Mode before = currentMode();
  if (size == before.size) return;
  if (before.id != madeMode_) original_ = before;
  const Mode mode = modeFor(size);
  if (show(mode)) {
    if (mode.id != madeMode_) dropMadeMode();
    madeMode_ = mode.id;
    return;
  }
  show(before);
  app::warn(fmt::format("the display refused the size {}x{}", size.width, size.height));
}

}  // namespace pxc::remote
