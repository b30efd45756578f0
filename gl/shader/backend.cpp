#include "gl/shader/backend.h"

namespace pxc::gl {
namespace {

std::unique_ptr<Context> withShaders(std::unique_ptr<Context> context) {
  const Driver& driver = context->driver();
  if (!driver.runsShaders())
    fail(PXC_ERROR_UNSUPPORTED, "the driver has {}, and this variant needs OpenGL 3.3 or OpenGL ES 3.0",
         driver.language());
  return context;
}

}  // namespace

ShaderBackend::ShaderBackend(std::unique_ptr<Context> opened, const char* variant)
    : PixelBackend(withShaders(std::move(opened)), variant, true) {
  device_.caveats.emplace_back(
      context().driver().hasBufferStorage
          ? "the driver may map its buffers into this process"
          : "this driver has no immutable buffers, so it may copy keys and plaintext to host memory");
  context().run([&] {
    tile_ = std::make_unique<Tile>(context());
    keys_ = std::make_unique<ShaderKeys>(context(), buffers(), *tile_);
    ciphers_ = std::make_unique<ShaderCiphers>(context(), *tile_);
  });
}

std::unique_ptr<Key> ShaderBackend::importKey(KeyType type, ByteView secret) {
  return context().make([&] { return keys_->import(type, secret); });
}

std::unique_ptr<Key> ShaderBackend::deriveKey(KeyType type, const Key& parent, ByteView salt, ByteView info) {
  return context().make(
      [&] { return keys_->derive(type, static_cast<const ShaderKey&>(parent), salt, info); });
}

void ShaderBackend::transform(const Work& work, std::span<const BlockRun> runs) {
  uint32_t longest = 0;
  for (const BlockRun& run : runs) {
    ciphers_->transform(work, run);
    longest = std::max(longest, run.blocks);
  }
  tile_->wipeUsed(longest, buffers());
}

}  // namespace pxc::gl
