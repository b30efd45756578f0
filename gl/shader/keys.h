// Keys of the shader variant. Each is a uniform buffer, and passes work out its schedule or derive it.
#pragma once

#include "gl/shader/tile.h"

namespace pxc::gl {

// Laid out as the block Key of shaders/gl/tile.glsl. It starts as zeros, and is wiped when destroyed.
class ShaderKey : public Key {
 public:
  static constexpr uint32_t kRoundKeyCount = 30;

  ShaderKey(Context& context, Buffers& buffers, size_t secretSize);
  ~ShaderKey() override;

  size_t secretSize() const { return secretSize_; }
  Memory secret() const { return buffer_->memory(); }
  Memory roundKeys() const { return secret() + kMaxKeySize; }

 private:
  Context& context_;
  Buffers& buffers_;
  size_t secretSize_;
  std::unique_ptr<Buffer> buffer_;
};

class ShaderKeys : public Pinned {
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
  void expand(const Cipher* cipher, const ShaderKey& key);

  Context& context_;
  Buffers& buffers_;
  const Tile& tile_;
  Program schedule_;
  Program sha256_;
};

}  // namespace pxc::gl
