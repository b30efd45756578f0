#include "apps/pixelcrypt-remote/server/display.h"

#include <span>

#include "apps/common/terminal.h"
#include "base/error.h"
// Xlib is included last, since its macros clash with other names.
#include <X11/extensions/Xrandr.h>

namespace pxc::remote {
namespace {

bool requestFailed = false;

}  // namespace

void closeDisplay(XConnection* display) { XCloseDisplay(display); }
void freeXData(void* data) { XFree(data); }

DisplayHandle openDisplay(const std::string& name) {
  // An empty name would silently select $DISPLAY.
  if (name.find(':') == std::string::npos) fail(PXC_ERROR_ARGUMENT, "--display takes a name such as :0");
  DisplayHandle display(XOpenDisplay(name.c_str()));
  if (!display)
    fail(PXC_ERROR_UNAVAILABLE,
         "cannot open the display {}; check that it runs, and that XAUTHORITY lets this user in", name);
  XSetErrorHandler([](Display*, XErrorEvent*) {
    requestFailed = true;
    return 0;
  });
  XSetIOErrorHandler([](Display*) -> int {
    bestEffort([] { app::say("the shared display has closed"); });
    std::_Exit(1);
  });
  return display;
}

void requireExtension(bool isPresent, const char* extension) {
  if (!isPresent)
    fail(PXC_ERROR_UNSUPPORTED, "the display lacks the {} extension; enable it in the X server", extension);
}

std::vector<Output> activeOutputs(XConnection* display) {
  int unused = 0;
  if (XRRQueryExtension(display, &unused, &unused) == 0) return {};
  const Owned<XRRScreenResources, XRRFreeScreenResources> resources(
      XRRGetScreenResourcesCurrent(display, DefaultRootWindow(display)));
  if (!resources) return {};
  std::vector<Output> outputs;
  for (const RROutput id : std::span(resources->outputs, resources->noutput)) {
    const Owned<XRROutputInfo, XRRFreeOutputInfo> output(XRRGetOutputInfo(display, resources.get(), id));
    if (output && output->crtc != None) outputs.push_back({id, output->crtc, output->name});
  }
  return outputs;
}

bool requestsSucceeded(XConnection* display) {
  XSync(display, False);
  return !std::exchange(requestFailed, false);
}

}  // namespace pxc::remote
