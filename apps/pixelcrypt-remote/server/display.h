// The connection to the shared display. Xlib's macros clash with our names, so no header includes it.
#pragma once

#include <string>
#include <vector>

#include "base/owned.h"

struct _XDisplay;  // NOLINT(bugprone-reserved-identifier, readability-identifier-naming)

namespace pxc::remote {

using XConnection = _XDisplay;
void closeDisplay(XConnection* display);
void freeXData(void* data);
using DisplayHandle = Owned<XConnection, closeDisplay>;
template <typename T>
using XData = Owned<T, freeXData>;

// If the display goes away later, the program reports it and exits.
DisplayHandle openDisplay(const std::string& name);
// Throws, naming the extension, unless `isPresent` is true.
void requireExtension(bool isPresent, const char* extension);

struct Output {
  unsigned long id;
  unsigned long crtc;
  std::string name;
};
// Returns those that show something, which is none without RandR.
std::vector<Output> activeOutputs(XConnection* display);

// Waits for all requests so far. Returns false if one has failed since the last call.
bool requestsSucceeded(XConnection* display);

}  // namespace pxc::remote
