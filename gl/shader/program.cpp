#include "gl/shader/program.h"

#include <cstring>

#include "shaders/gl/cover.h"

namespace pxc::gl {
namespace {

void attachShader(Context& context, GLuint program, GLenum stage, const std::string& source) {
  const Object shader(context, glCreateShader(stage), glDeleteShader);
  const std::array parts = {context.driver().embedded ? "#version 300 es\n" : "#version 330 core\n",
                            source.c_str()};
  glShaderSource(shader.name(), parts.size(), parts.data(), nullptr);
  glCompileShader(shader.name());
  GLint compiled = GL_FALSE;
  glGetShaderiv(shader.name(), GL_COMPILE_STATUS, &compiled);
  if (compiled == GL_FALSE) {
    checkErrors();
    std::array<char, 300> log{};
    glGetShaderInfoLog(shader.name(), log.size(), nullptr, log.data());
    fail(PXC_ERROR_DEVICE, "the driver cannot compile a shader: {}", log.data());
  }
  glAttachShader(program, shader.name());
}

}  // namespace

Program::Program(Context& context, const std::string& fragmentSource)
    : program_(context, glCreateProgram(), glDeleteProgram) {
  const GLuint program = program_.name();
  attachShader(context, program, GL_VERTEX_SHADER, kCoverGlsl);
  attachShader(context, program, GL_FRAGMENT_SHADER, fragmentSource);
  glLinkProgram(program);
  GLint linked = GL_FALSE;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  if (linked == GL_FALSE) {
    checkErrors();
    std::array<char, 300> log{};
    glGetProgramInfoLog(program, log.size(), nullptr, log.data());
    fail(PXC_ERROR_DEVICE, "the driver cannot link a shader: {}", log.data());
  }

  use();
  glUniform1i(uniform("inputTile"), kInputTile);
  glUniform1i(uniform("sbox"), kSbox);
  glUniform1i(uniform("key"), kKey);
}

void Program::setWords(const char* name, ByteView bytes) const {
  std::vector<GLuint> words(bytes.size() / sizeof(GLuint));
  std::memcpy(words.data(), bytes.data(), bytes.size());
  glUniform4uiv(uniform(name), static_cast<GLsizei>(words.size() / 4), words.data());
}

}  // namespace pxc::gl
