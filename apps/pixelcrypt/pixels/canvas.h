// The demonstration's window: images and text on a page that is scaled to fit.
#pragma once

#include <string>
#include <vector>

#include "apps/common/glfw.h"
#include "codec/picture.h"

namespace pxc::app {

struct Point {
  int x;
  int y;
};

// An RGB texture in the canvas's context.
class Image : public NonCopyable {
 public:
  Image(Size size, ByteView rgb);
  ~Image() override;

  void setRows(uint32_t first, ByteView rgb) const;
  uint32_t texture() const { return texture_; }
  Size size() const { return size_; }

 private:
  Size size_;
  uint32_t texture_ = 0;
};

class Canvas : public NonCopyable {
 public:
  enum class Command { Quit, TogglePause, Forward, Back, Restart, Redraw };
  enum class TextColour { Bright, Dim, Accent };

  // The canvas's OpenGL context stays current on this thread.
  explicit Canvas(Size page);

  // The page's origin is its top left corner.
  void begin() const;
  static void draw(const Image& image, Point at, Size size);
  static void outline(Point at, Size size);
  static void write(std::string text, Point at, TextColour colour);
  void present(const std::string& title);

  std::vector<Command> wait(double seconds);

 private:
  Size page_;
  Glfw library_{"this command shows a window"};
  WindowHandle window_;
  std::vector<Command> commands_;
  std::string title_;
};

}  // namespace pxc::app
