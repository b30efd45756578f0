// The part of an application's GL state that the shader variant changes or depends on.
#pragma once

#include "gl/context.h"

namespace pxc::gl {

// The texture units and uniform-buffer binding points that the shader variant may use, from 0.
constexpr GLuint kUsedBindings = 2;

// Sets that state as Context::run promises it, and puts it back when destroyed.
class SavedState : public Pinned {
 public:
  explicit SavedState(const Driver& driver);
  ~SavedState() override;

 private:
  void saveBindings();
  void saveIndexedBindings(GLuint index);
  void saveViewports(const Driver& driver);
  void saveColourMask(const Driver& driver);
  void savePixelStore(const Driver& driver);
  void saveDesktopState();
  void saveFixedFunctions();

  void disable(GLenum capability);
  void keep(GLenum name, const std::function<void(GLint)>& set);
  void replace(GLenum name, GLint value, const std::function<void(GLint)>& set);

  std::vector<std::function<void()>> undo_;
};

}  // namespace pxc::gl
