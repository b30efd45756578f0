// Shows a compositor's image in the application's OpenGL context, by external memory, with no read-back.
#pragma once

#include "vk/display/compositor.h"

namespace pxc::gl {
class Context;
}

namespace pxc::player {

// Opens the Vulkan device that runs this thread's EGL or GLX context, with its video decoder if it has one.
// Throws PXC_ERROR_STATE if no context is current, and PXC_ERROR_UNSUPPORTED if the two cannot share memory.
std::unique_ptr<vk::Device> openDeviceOfCurrentContext();

// It belongs to the context that is current when it is made, and must be destroyed before the device. If that
// context is not current then, its OpenGL objects last as long as the context does.
class SharedTexture : public NonCopyable {
 public:
  SharedTexture();
  ~SharedTexture() override;

  // Waits for the context's earlier use of the texture, and draws. The compositor must have
  // Sharing::OpaqueFd, on a device from openDeviceOfCurrentContext. Returns the name of an RGBA8
  // GL_TEXTURE_2D whose first row is the top, valid until the next call. The context's state is left as it
  // was, but its errors are cleared.
  uint32_t draw(vk::Compositor& compositor, Size output);

 private:
  struct Import;
  struct Semaphores;

  std::unique_ptr<gl::Context> context_;
  std::unique_ptr<Import> import_;
  std::unique_ptr<Semaphores> semaphores_;
};

}  // namespace pxc::player
