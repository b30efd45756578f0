// The CryptoGraphics pixel pipeline (Cook, Ioannidis, Keromytis and Luck, 2005) in OpenGL.
#pragma once

#include <pixelcrypt/gl.h>

#include "engine/backend.h"

namespace pxc::gl {

// Throws if there is no EGL.
std::vector<Candidate> findDevices();
// Opens the shader variant on the context that is current on this thread.
std::unique_ptr<Backend> createBackendOnCurrentContext();

// These two throw unless the backend came from createBackendOnCurrentContext. checkTarget validates the
// destination, and returns the size of the image's pixels in bytes.
uint64_t checkTarget(const Backend& backend, const pxc_gl_image& image);
void fillTexture(const Backend& backend, const pxc_gl_image& image, Memory pixels);

}  // namespace pxc::gl
