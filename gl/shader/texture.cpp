#include "gl/shader/texture.h"

namespace pxc::gl {

Texture::Texture(Context& context) : texture_(context, glGenTextures, glDeleteTextures) {
  bind(kInputTile);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

Texture::Texture(Context& context, int width, int height) : Texture(context) {
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32UI, width, height, 0, GL_RGBA_INTEGER, GL_UNSIGNED_INT, nullptr);
}

Texture::Texture(Context& context, int width, ByteView bytes) : Texture(context) {
  glTexImage2D(GL_TEXTURE_2D, 0, GL_R8UI, width, static_cast<int>(bytes.size()) / width, 0, GL_RED_INTEGER,
               GL_UNSIGNED_BYTE, bytes.data());
}

void Texture::bind(TextureUnit unit) const {
  glActiveTexture(GL_TEXTURE0 + unit);
  glBindTexture(GL_TEXTURE_2D, name());
}

}  // namespace pxc::gl
