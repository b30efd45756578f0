// Keys of the shader variant, and the passes that expand and derive them. Each is a texture, because NVIDIA's
// driver maps every buffer object into the process.
#pragma once

#include "gl/shader/tile.h"

namespace pxc::gl {

// The layout is that of `key` in shaders/gl/tile.glsl: a secret followed by zeros, or AES's round keys.
struct ShaderKey : Key {
  static constexpr int kWidth = 30;

  ShaderKey(Context& context, const Tile& passes, size_t size)
      : pixels(context, kWidth, 1), tile(passes), secretSize(size) {
    tile.clear(pixels);
  }
  ~ShaderKey() override { tile.wipe(pixels); }

  Texture pixels;
  const Tile& tile;
  size_t secretSize;
};

class ShaderKeys : public NonCopyable {
 public:
  ShaderKeys(Context& context, Buffers& buffers, const Tile& tile);

  std::unique_ptr<ShaderKey> import(KeyType type, ByteView secret);
  // HKDF-SHA256, for at most 32 bytes.
  std::unique_ptr<ShaderKey> derive(KeyType type, const ShaderKey& parent, ByteView salt, ByteView info);

 private:
  // Public bytes or a secret.
  struct Operand {
    ByteView bytes{};
    const ShaderKey* secret = nullptr;
  };

  std::unique_ptr<ShaderKey> hmac(Operand key, Operand text);
  std::unique_ptr<ShaderKey> hash(Operand key, uint8_t pad, Operand text);
  std::unique_ptr<ShaderKey> expanded(const Cipher* cipher, std::unique_ptr<ShaderKey> key);

  Context& context_;
  Buffers& buffers_;
  const Tile& tile_;
  std::unique_ptr<Buffer> bounceBuffer_;
  ShaderKey noSecret_;
  Program schedule_;
  Program sha256_;
};

}  // namespace pxc::gl
