// Stands in for the gl backend in a build that leaves it out.
#include "gl/backend.h"

namespace pxc::gl {
namespace {

[[noreturn]] void failNotBuilt() {
  fail(PXC_ERROR_UNAVAILABLE, "this build has no OpenGL; build again with PIXELCRYPT_OPENGL on");
}

}  // namespace

std::vector<Candidate> findDevices() { failNotBuilt(); }
std::unique_ptr<Backend> createBackendOnCurrentContext() { failNotBuilt(); }
uint64_t checkTarget(const Backend& /*backend*/, const pxc_gl_image& /*image*/) { failNotBuilt(); }
void fillTexture(const Backend& /*backend*/, const pxc_gl_image& /*image*/, Memory /*pixels*/) {
  failNotBuilt();
}

}  // namespace pxc::gl
