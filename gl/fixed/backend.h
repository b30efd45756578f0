// The `fixed` variant: the paper's method, with no shader. Keys, schedules and ChaCha20's keystream are made
// in host memory, as the paper's are.
#pragma once

#include "engine/host_keys.h"
#include "gl/fixed/pixel_aes.h"
#include "gl/pixel_backend.h"

namespace pxc::gl {

class FixedBackend : public PixelBackend {
 public:
  // The context must have the compatibility profile.
  explicit FixedBackend(std::unique_ptr<Context> opened);

  std::unique_ptr<Key> importKey(KeyType type, ByteView secret) override {
    return keys_.import(type, secret);
  }
  std::unique_ptr<Key> deriveKey(KeyType type, const Key& parent, ByteView salt, ByteView info) override {
    return keys_.derive(type, parent, salt, info);
  }

  PixelAes& pipeline() const { return *aes_; }

 private:
  uint64_t maxRunSize() const override { return aes_->height() * aes_->channels().size() * kAesBlockSize; }
  void transform(const Work& work, std::span<const BlockRun> runs) override;
  void load(const Work& work, const BlockRun& run, Rows rows) const;
  void unload(const Work& work, const BlockRun& run, Rows rows) const;

  HostKeys keys_;
  std::unique_ptr<PixelAes> aes_;
};

// Returns the counter blocks that CTR encrypts.
Bytes counterBlocks(const Block& first, uint32_t count);

}  // namespace pxc::gl
