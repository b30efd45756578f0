// The pixels that a pass reads and draws: 16 bytes in each, row by row. shaders/gl/tile.glsl is the other
// half.
#pragma once

#include "gl/buffers.h"
#include "gl/shader/program.h"

namespace pxc::gl {

class Tile : public NonCopyable {
 public:
  static constexpr int kWidth = 1024;
  // A tile of 16 MiB is small enough for a display's watchdog, and for the cache of a large GPU.
  static constexpr int kHeight = 1024;

  explicit Tile(Context& context);

  // Runs the program that is in use on those pixels.
  void transform(Memory to, Memory from, uint32_t pixels) const;

  // Wipes as many pixels as the transforms have used.
  void wipeUsed(uint32_t pixels, const Buffers& buffers) const;

  // The steps of a transform, which also serve the textures of keys.
  static void load(const Texture& to, Memory from, uint32_t pixels);
  void draw(const Texture& to, uint32_t pixels) const;
  void read(Memory to, const Texture& from, uint32_t pixels) const;
  void clear(const Texture& texture) const;
  // Clears the texture and waits. It never throws, so destructors can call it.
  void wipe(const Texture& texture) const noexcept;

 private:
  void attach(const Texture& texture) const;

  Context& context_;
  Texture input_;
  Texture output_;
  Object framebuffer_;
  Object noVertices_;
};

}  // namespace pxc::gl
