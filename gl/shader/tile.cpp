#include "gl/shader/tile.h"

namespace pxc::gl {
namespace {

constexpr std::array<GLuint, 4> kZeroPixel{};

// Visits the whole rows, and then the part of a row that is left.
template <typename Visit>
void forEachRectangle(uint32_t pixels, Memory memory, Visit visit) {
  const auto rows = static_cast<int>(pixels / Tile::kWidth);
  const auto rest = static_cast<int>(pixels % Tile::kWidth);
  if (rows > 0) visit(0, Tile::kWidth, rows, memory);
  if (rest > 0) visit(rows, rest, 1, memory + (pixels - rest) * kAesBlockSize);
}

void drawTo(const Texture& texture) {
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture.name(), 0);
}

}  // namespace

Texture::Texture(Context& context, Binding unit, GLenum storage, GLenum format, GLenum type, int width,
                 int height, const void* pixels)
    : unit_(unit), texture_(context, glGenTextures, glDeleteTextures) {
  bind();
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(storage), width, height, 0, format, type,
               bindPixels(GL_PIXEL_UNPACK_BUFFER, clientMemory(pixels)));
}

void Texture::bind() const {
  glActiveTexture(GL_TEXTURE0 + unit_);
  glBindTexture(GL_TEXTURE_2D, name());
}

Tile::Tile(Context& context)
    : context_(context),
      input_(context, kInputTile, GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT, kWidth, kHeight, nullptr),
      output_(context, kInputTile, GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT, kWidth, kHeight, nullptr),
      framebuffer_(context, glGenFramebuffers, glDeleteFramebuffers),
      noVertices_(context, glGenVertexArrays, glDeleteVertexArrays) {
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.name());
  drawTo(output_);
  checkFramebuffer();
}

Tile::~Tile() {
  bestEffort([&] {
    context_.run([&] {
      glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.name());
      for (const Texture* texture : {&output_, &input_}) {
        drawTo(*texture);
        glClearBufferuiv(GL_COLOR, 0, kZeroPixel.data());
      }
      glFinish();
    });
  });
}

void Tile::load(Memory from, uint32_t pixels) const {
  input_.bind();
  forEachRectangle(pixels, from, [](int y, int width, int height, Memory memory) {
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, y, width, height, GL_RGBA_INTEGER, GL_UNSIGNED_INT,
                    bindPixels(GL_PIXEL_UNPACK_BUFFER, memory));
  });
}

void Tile::draw(uint32_t pixels, Memory to) const {
  input_.bind();
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.name());
  glBindVertexArray(noVertices_.name());
  forEachRectangle(pixels, to, [](int y, int width, int height, Memory /*memory*/) {
    glViewport(0, y, width, height);
    glDrawArrays(GL_TRIANGLES, 0, 3);
  });
  forEachRectangle(pixels, to, [](int y, int width, int height, Memory memory) {
    glReadPixels(0, y, width, height, GL_RGBA_INTEGER, GL_UNSIGNED_INT,
                 bindPixels(GL_PIXEL_PACK_BUFFER, memory));
  });
}

void Tile::wipeFirstRow() const {
  output_.bind();
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, kWidth, 1, GL_RGBA_INTEGER, GL_UNSIGNED_INT,
                  bindPixels(GL_PIXEL_UNPACK_BUFFER, clientMemory(Bytes(kWidth * kAesBlockSize).data())));
}

}  // namespace pxc::gl
