// The part of an application's GL state that the shader variant changes or depends on.
#pragma once

#include "gl/context.h"

namespace pxc::gl {

// Sets the state that Context::run promises, and restores the application's when destroyed.
class SavedState : public NonCopyable {
 public:
  explicit SavedState(const Driver& driver);
  ~SavedState() override;

 private:
  void saveBindings();
  void saveTextureUnit(GLuint unit);
  void saveViewports(const Driver& driver);
  void saveDrawBuffer(const Driver& driver);
  void savePixelStore(const Driver& driver);
  void saveDesktopState();
  void saveFixedFunctions();

  void disable(GLenum capability);
  void disableEach(GLenum capability, GLint count);
  void keep(GLenum name, const std::function<void(GLint)>& set);
  void replace(GLenum name, GLint value, const std::function<void(GLint)>& set);

  std::vector<std::function<void()>> undo_;
};

}  // namespace pxc::gl
