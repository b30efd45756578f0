// A fragment shader that covers the viewport.
#pragma once

#include "gl/shader/texture.h"

namespace pxc::gl {

class Program : public NonCopyable {
 public:
  // The source has no #version line.
  Program(Context& context, const std::string& fragmentSource);

  void use() const {
    checkProgramCanChange();
    glUseProgram(program_.name());
  }
  // Returns -1, which glUniform ignores, if the shader does not use the uniform.
  GLint uniform(const char* name) const { return glGetUniformLocation(program_.name(), name); }
  // Sets a uvec4, or an array of them, from little-endian words.
  void setWords(const char* name, ByteView bytes) const;

 private:
  Object program_;
};

}  // namespace pxc::gl
