// An OpenGL context. Every GL call of this folder is made inside its `run`.
#pragma once

#include <epoxy/gl.h>

#include <functional>

#include "engine/backend.h"

namespace pxc::gl {

struct Driver {
  // Describes the driver of the current context.
  static Driver current();

  std::string renderer;
  DeviceKind kind = DeviceKind::Unknown;
  bool embedded = false;  // OpenGL ES
  int version = 0;        // 33 for 3.3
  bool hasBufferStorage = false;

  std::string language() const;
  bool runsShaders() const { return version >= (embedded ? 30 : 33); }
};

class Context : public NonCopyable {
 public:
  const Driver& driver() const { return driver_; }
  // The action finds the context current, in OpenGL's initial state but for bindings, with no dithering and
  // with rows aligned to 1. Throws if it leaves a GL error. Calls may nest.
  virtual void run(const std::function<void()>& action) = 0;

  // Throws if a pass could not run now, in which case mapped memory may be gone too.
  virtual void checkUsable() const {}

  // Like `run`, but returns the action's result.
  template <typename Make>
  auto make(Make action) {
    decltype(action()) result{};
    run([&] { result = action(); });
    return result;
  }

 protected:
  // Initialises a new context that is current, and that the application does not share.
  void adoptCurrent();

  Driver driver_;
};

struct ContextLost : Error {
  ContextLost()
      : Error(PXC_ERROR_DEVICE, "the OpenGL context was lost when its GPU was reset; start again") {}
};

// Clears the GL errors, and returns the one that would have caused the others.
GLenum takeError();
// Throws unless the error is GL_NO_ERROR.
void checkError(GLenum error);
inline void checkErrors() { checkError(takeError()); }
inline void clearErrors() { takeError(); }
// Throws unless the framebuffer that is bound can be drawn to.
void checkFramebuffer();
// Throws if the program in use has been deleted, since using another would destroy it.
void checkProgramCanChange();
GLint integerOf(GLenum name);
// libepoxy aborts when a library is missing, so callers check for each one first.
bool canLoad(const char* library);

// Owns the name of a GL object.
class Object : public NonCopyable {
 public:
  // These take the functions that make and delete an array of names, or a name that has been made.
  Object(Context& context, void (*generate)(GLsizei, GLuint*), void (*destroy)(GLsizei, const GLuint*));
  Object(Context& context, GLuint name, void (*destroy)(GLuint));
  ~Object() override;

  GLuint name() const { return name_; }

 private:
  Context& context_;
  GLuint name_ = 0;
  std::function<void()> destroy_;
};

}  // namespace pxc::gl
