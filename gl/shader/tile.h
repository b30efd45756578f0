// The pixels that a pass reads and draws: 16 bytes in each, row by row. shaders/gl/tile.glsl is the other
// half.
#pragma once

#include "gl/buffers.h"
#include "gl/shader/program.h"

namespace pxc::gl {

// A texture of unsigned integers, for texelFetch.
class Texture : public Pinned {
 public:
  // `pixels` may be null.
  Texture(Context& context, Binding unit, GLenum storage, GLenum format, GLenum type, int width, int height,
          const void* pixels);
  void bind() const;
  GLuint name() const { return texture_.name(); }

 private:
  Binding unit_;
  Object texture_;
};

class Tile : public Pinned {
 public:
  static constexpr int kWidth = 1024;
  // 16 MiB: short enough for a display's watchdog, and for the cache of a large GPU.
  static constexpr int kHeight = 1024;

  explicit Tile(Context& context);
  ~Tile() override;

  void load(Memory from, uint32_t pixels) const;
  // Runs the program that is in use, and copies what it drew.
  void draw(uint32_t pixels, Memory to) const;
  // Wipes what `draw` left in the first row.
  void wipeFirstRow() const;

 private:
  Context& context_;
  Texture input_;
  Texture output_;
  Object framebuffer_;
  Object noVertices_;
};

}  // namespace pxc::gl
