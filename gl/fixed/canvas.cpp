#include "gl/fixed/canvas.h"

namespace pxc::gl {
namespace {

void writeOnly(GLenum format) {
  const auto has = [format](GLenum channel) -> GLboolean {
    return format == channel || format == GL_RGBA || (format == GL_RGB && channel != GL_ALPHA) ? GL_TRUE
                                                                                               : GL_FALSE;
  };
  glColorMask(has(GL_RED), has(GL_GREEN), has(GL_BLUE), has(GL_ALPHA));
}

}  // namespace

// A driver may truncate an entry on its way back to a byte, so each is a little too large.
ColourMap::ColourMap(const ByteMap& bytes) {
  for (size_t i = 0; i < bytes.size(); ++i)
    entries_[i] = static_cast<GLfloat>(bytes[i]) / 255 + (bytes[i] == 0 || bytes[i] == 255 ? 0 : 0.000001F);
}

void ColourMap::load() const {
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
  for (const GLenum channel :
       {GL_PIXEL_MAP_R_TO_R, GL_PIXEL_MAP_G_TO_G, GL_PIXEL_MAP_B_TO_B, GL_PIXEL_MAP_A_TO_A})
    glPixelMapfv(channel, static_cast<GLsizei>(entries_.size()), entries_.data());
}

Canvas::Canvas(Context& context, int width, int height)
    : pixels_(context, glGenRenderbuffers, glDeleteRenderbuffers),
      framebuffer_(context, glGenFramebuffers, glDeleteFramebuffers) {
  glBindRenderbuffer(GL_RENDERBUFFER, pixels_.name());
  glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, width, height);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.name());
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, pixels_.name());
  checkFramebuffer();

  glLogicOp(GL_XOR);
  clear();
}

void Canvas::setTarget(int x, int y, Write write) const {
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.name());
  (write == Write::Xor ? glEnable : glDisable)(GL_COLOR_LOGIC_OP);
  glWindowPos2i(x, y);
}

void Canvas::draw(Area to, GLenum format, Memory from, Write write) const {
  setTarget(to.x, to.y, write);
  writeOnly(format);
  glDrawPixels(to.width, to.height, format, GL_UNSIGNED_BYTE, bindPixels(GL_PIXEL_UNPACK_BUFFER, from));
  writeOnly(GL_RGBA);
}

void Canvas::repeatRow(Area to, const uint8_t* row) const {
  glPixelZoom(1, static_cast<GLfloat>(to.height));
  draw({to.x, to.y, to.width, 1}, GL_RGBA, clientMemory(row), Write::Replace);
  glPixelZoom(1, 1);
}

void Canvas::copy(Area from, int toX, Write write) const {
  setTarget(toX, from.y, write);
  glCopyPixels(from.x, from.y, from.width, from.height, GL_COLOR);
}

void Canvas::copyThrough(const ColourMap& map, Area from, int toX) const {
  map.load();
  glPixelTransferi(GL_MAP_COLOR, GL_TRUE);
  copy(from, toX, Write::Replace);
  glPixelTransferi(GL_MAP_COLOR, GL_FALSE);
}

void Canvas::read(Area from, GLenum format, Memory to) const {
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.name());
  glReadPixels(from.x, from.y, from.width, from.height, format, GL_UNSIGNED_BYTE,
               bindPixels(GL_PIXEL_PACK_BUFFER, to));
}

void Canvas::clear() const {
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.name());
  glClear(GL_COLOR_BUFFER_BIT);
}

}  // namespace pxc::gl
