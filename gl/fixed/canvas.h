// A framebuffer of 32-bit pixels, and the fixed-function operations of the paper's section 2.
#pragma once

#include "gl/buffers.h"
#include "gl/sbox.h"

namespace pxc::gl {

struct Area {
  int x;
  int y;
  int width;
  int height;
};

enum class Write { Replace, Xor };

class ColourMap {
 public:
  explicit ColourMap(const ByteMap& bytes);
  // Loads the map for all four channels.
  void load() const;

 private:
  std::array<GLfloat, 256> entries_{};
};

// A format is GL_RGB, GL_RGBA or one channel, with a byte a channel.
class Canvas : public NonCopyable {
 public:
  Canvas(Context& context, int width, int height);

  // Leaves the channels that the format lacks as they are.
  void draw(Area to, GLenum format, Memory from, Write write) const;
  // Fills each row of the area with the same RGBA pixels.
  void repeatRow(Area to, const uint8_t* row) const;
  // These copy an area to other columns of the same rows.
  void copy(Area from, int toX, Write write) const;
  void copyThrough(const ColourMap& map, Area from, int toX) const;
  void read(Area from, GLenum format, Memory to) const;
  void clear() const;
  static void wait() { glFinish(); }

 private:
  void setTarget(int x, int y, Write write) const;

  Object pixels_;
  Object framebuffer_;
};

}  // namespace pxc::gl
