// Contexts of our own, through EGL and with no window.
#pragma once

#include "gl/context.h"

namespace pxc::gl {

enum class Profile { Core, Embedded, Compatibility };

class EglDevice {
 public:
  // Throws if EGL is missing.
  static std::vector<EglDevice> all();

  // Each context has a thread of its own, so any thread may use it, and keep its own context current.
  // With PIXELCRYPT_GL_DEBUG set, it prints the driver's debug messages.
  std::unique_ptr<Context> open(Profile profile) const;
  // The first of these that the driver offers.
  std::unique_ptr<Context> openAny(std::initializer_list<Profile> profiles) const;

 private:
  explicit EglDevice(void* handle) : handle_(handle) {}
  void* handle_;
};

// On real hardware if there is any.
std::unique_ptr<Context> openBestContext(std::initializer_list<Profile> profiles);

}  // namespace pxc::gl
