// The backend's own contexts, made through EGL with no window.
#pragma once

#include "gl/context.h"

namespace pxc::gl {

enum class Profile { Core, Embedded, Compatibility };

class EglDevice {
 public:
  // Throws if EGL is missing.
  static std::vector<EglDevice> all();

  // Each context has a thread of its own, so any thread may use it and keep its own context current. With
  // PIXELCRYPT_GL_DEBUG set, the context prints the driver's debug messages.
  std::unique_ptr<Context> open(Profile profile) const;
  // Opens the first of these profiles that the driver offers.
  std::unique_ptr<Context> openAny(std::initializer_list<Profile> profiles) const;

 private:
  explicit EglDevice(void* handle) : handle_(handle) {}
  void* handle_;
};

// Prefers real hardware to a software renderer.
std::unique_ptr<Context> openBestContext(std::initializer_list<Profile> profiles);

}  // namespace pxc::gl
