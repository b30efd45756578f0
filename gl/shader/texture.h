// A texture of unsigned integers, for texelFetch.
#pragma once

#include "gl/context.h"

namespace pxc::gl {

enum TextureUnit : GLuint { kInputTile, kKey, kSbox };

class Texture : public NonCopyable {
 public:
  // Makes a texture of 16-byte pixels, which are undefined at first.
  Texture(Context& context, int width, int height);
  // Makes a texture with one of these bytes in each pixel.
  Texture(Context& context, int width, ByteView bytes);

  void bind(TextureUnit unit) const;
  GLuint name() const { return texture_.name(); }

 private:
  explicit Texture(Context& context);

  Object texture_;
};

}  // namespace pxc::gl
