#include "gl/context.h"

#include <dlfcn.h>

#include <algorithm>

namespace pxc::gl {
namespace {

std::string textOf(GLenum name) {
  const GLubyte* text = glGetString(name);
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

// OpenGL has no query for the kind of device. On x86, every GPU under NVIDIA's driver has memory of its own.
DeviceKind kindOf(const std::string& renderer) {
  constexpr std::array kSoftware = {"llvmpipe", "softpipe", "SwiftShader", "Software"};
  if (std::ranges::any_of(kSoftware,
                          [&](const char* name) { return renderer.find(name) != std::string::npos; }))
    return DeviceKind::Software;
#ifdef __x86_64__
  if (textOf(GL_VENDOR) == "NVIDIA Corporation") return DeviceKind::Discrete;
#endif
  return DeviceKind::Unknown;
}

}  // namespace

Driver Driver::current() {
  Driver driver{textOf(GL_RENDERER)};
  driver.kind = kindOf(driver.renderer);
  driver.embedded = !epoxy_is_desktop_gl();
  driver.version = epoxy_gl_version();
  driver.hasBufferStorage =
      epoxy_has_gl_extension(driver.embedded ? "GL_EXT_buffer_storage" : "GL_ARB_buffer_storage");
  return driver;
}

std::string Driver::language() const {
  return fmt::format("OpenGL{} {}.{}", embedded ? " ES" : "", version / 10, version % 10);
}

void Context::adoptCurrent() {
  driver_ = Driver::current();
  glDisable(GL_DITHER);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
}

GLenum takeError() {
  GLenum cause = GL_NO_ERROR;
  // There is one flag for each kind of error, in no order, and a lost context may never clear its own.
  for (int flag = 0; flag < 16; ++flag) {
    const GLenum error = glGetError();
    if (error == GL_NO_ERROR) break;
    if (cause == GL_NO_ERROR || error == GL_CONTEXT_LOST ||
        (error == GL_OUT_OF_MEMORY && cause != GL_CONTEXT_LOST))
      cause = error;
  }
  return cause;
}

void checkError(GLenum error) {
  if (error == GL_NO_ERROR) return;
  if (error == GL_OUT_OF_MEMORY)
    fail(PXC_ERROR_OUT_OF_MEMORY, "OpenGL is out of memory; close other programs that use the GPU");
  if (error == GL_CONTEXT_LOST) throw ContextLost();
  fail(PXC_ERROR_DEVICE, "OpenGL failed with error {:#06x}", error);
}

void checkFramebuffer() {
  checkErrors();
  if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
    fail(PXC_ERROR_UNSUPPORTED, "the driver cannot render to the framebuffer format that is needed");
}

void checkProgramCanChange() {
  GLint deleted = GL_FALSE;
  if (const GLint program = integerOf(GL_CURRENT_PROGRAM))
    glGetProgramiv(program, GL_DELETE_STATUS, &deleted);
  if (deleted != GL_FALSE)
    fail(PXC_ERROR_STATE, "the program in use has been deleted; call glUseProgram(0) first");
}

GLint integerOf(GLenum name) {
  std::array<GLint, 4> values{};
  glGetIntegerv(name, values.data());
  return values[0];
}

bool canLoad(const char* library) { return dlopen(library, RTLD_LAZY | RTLD_LOCAL) != nullptr; }

Object::Object(Context& context, void (*generate)(GLsizei, GLuint*), void (*destroy)(GLsizei, const GLuint*))
    : context_(context), destroy_([this, destroy] { destroy(1, &name_); }) {
  generate(1, &name_);
}

Object::Object(Context& context, GLuint name, void (*destroy)(GLuint))
    : context_(context), name_(name), destroy_([this, destroy] { destroy(name_); }) {}

Object::~Object() {
  bestEffort([&] { context_.run(destroy_); });
}

}  // namespace pxc::gl
