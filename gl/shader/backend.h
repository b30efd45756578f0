// The `shader` variant: the same pipeline in fragment shaders, for OpenGL 3.3 and OpenGL ES 3.0.
#pragma once

#include "gl/shader/ciphers.h"

namespace pxc::gl {

class ShaderBackend : public PixelBackend {
 public:
  ShaderBackend(std::unique_ptr<Context> opened, const char* variant);

  std::unique_ptr<Key> importKey(KeyType type, ByteView secret) override;
  std::unique_ptr<Key> deriveKey(KeyType type, const Key& parent, ByteView salt, ByteView info) override;

  ShaderCiphers& pipeline() const { return *ciphers_; }
  const Tile& tile() const { return *tile_; }

 private:
  uint64_t maxRunSize() const override { return kAesBlockSize * Tile::kWidth * Tile::kHeight; }
  void transform(const Work& work, std::span<const BlockRun> runs) override;

  std::unique_ptr<Tile> tile_;
  std::unique_ptr<ShaderKeys> keys_;
  std::unique_ptr<ShaderCiphers> ciphers_;
};

}  // namespace pxc::gl
