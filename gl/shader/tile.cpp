#include "gl/shader/tile.h"

namespace pxc::gl {
namespace {

// Visits the whole rows, and then the part of a row that is left.
template <typename Visit>
void forEachRectangle(uint32_t pixels, Memory memory, Visit visit) {
  const auto rows = static_cast<int>(pixels / Tile::kWidth);
  const auto rest = static_cast<int>(pixels % Tile::kWidth);
  if (rows > 0) visit(0, Tile::kWidth, rows, memory);
  if (rest > 0) visit(rows, rest, 1, memory + (pixels - rest) * kAesBlockSize);
}

}  // namespace

Tile::Tile(Context& context)
    : context_(context),
      input_(context, kWidth, kHeight),
      output_(context, kWidth, kHeight),
      framebuffer_(context, glGenFramebuffers, glDeleteFramebuffers),
      noVertices_(context, glGenVertexArrays, glDeleteVertexArrays) {
  attach(output_);
  checkFramebuffer();
}

void Tile::attach(const Texture& texture) const {
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.name());
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture.name(), 0);
}

void Tile::load(const Texture& to, Memory from, uint32_t pixels) {
  to.bind(kInputTile);
  forEachRectangle(pixels, from, [](int y, int width, int height, Memory memory) {
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, y, width, height, GL_RGBA_INTEGER, GL_UNSIGNED_INT,
                    bindPixels(GL_PIXEL_UNPACK_BUFFER, memory));
  });
}

void Tile::draw(const Texture& to, uint32_t pixels) const {
  attach(to);
  glBindVertexArray(noVertices_.name());
  forEachRectangle(pixels, {}, [](int y, int width, int height, Memory /*memory*/) {
    glViewport(0, y, width, height);
    glDrawArrays(GL_TRIANGLES, 0, 3);
  });
}

void Tile::read(Memory to, const Texture& from, uint32_t pixels) const {
  attach(from);
  forEachRectangle(pixels, to, [](int y, int width, int height, Memory memory) {
    glReadPixels(0, y, width, height, GL_RGBA_INTEGER, GL_UNSIGNED_INT,
                 bindPixels(GL_PIXEL_PACK_BUFFER, memory));
  });
}

void Tile::transform(Memory to, Memory from, uint32_t pixels) const {
  load(input_, from, pixels);
  draw(output_, pixels);
  read(to, output_, pixels);
}

void Tile::wipeUsed(uint32_t pixels, const Buffers& buffers) const {
  for (const Texture* texture : {&input_, &output_}) {
    if (pixels * kAesBlockSize <= Buffers::kZerosSize) {
      load(*texture, buffers.zeros(), pixels);
    } else {
      clear(*texture);
    }
  }
}

void Tile::clear(const Texture& texture) const {
  constexpr std::array<GLuint, 4> kZeros{};
  attach(texture);
  glClearBufferuiv(GL_COLOR, 0, kZeros.data());
}

void Tile::wipe(const Texture& texture) const noexcept {
  bestEffort([&] {
    context_.run([&] {
      clear(texture);
      glFinish();
    });
  });
}

}  // namespace pxc::gl
