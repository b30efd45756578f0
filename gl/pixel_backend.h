// The base of both variants. It turns pieces into runs of whole blocks for them.
#pragma once

#include "gl/buffers.h"

namespace pxc::gl {

// Whole 16-byte blocks of one message, at aligned addresses. In ChaCha20 a run starts on a 64-byte block.
struct BlockRun {
  const Key* key;
  Memory input;
  Memory output;
  uint32_t blocks;
  Block start;  // the first block's counter, or in CBC the ciphertext before it
};

class PixelBackend : public Backend {
 public:
  const DeviceInfo& device() const override { return device_; }
  // CBC encryption is serial, so it cannot be spread over pixels.
  bool supports(const Cipher& cipher, Direction direction) const override {
    return !cipher.authenticated && cipher.mode != Mode::Xts &&
           (cipher.mode != Mode::Cbc || direction == Direction::Decrypt);
  }
  void checkUsable() const override { context_->checkUsable(); }
  MemoryKind memoryKind() const override { return MemoryKind::Gl; }
  std::unique_ptr<Buffer> allocate(uint64_t size) override;
  Staging staging() override { return buffers_->staging(); }
  void copy(Memory to, Memory from, uint64_t size) override;
  void zero(Memory memory, uint64_t size) override;
  std::unique_ptr<StreamState> createStreamState() override;
  uint64_t maxPieceSize() const override { return maxRunSize() - kMaxAdded; }
  void run(const Work& work, std::span<Piece> pieces) override;

  Context& context() const { return *context_; }

 protected:
  PixelBackend(std::unique_ptr<Context> context, std::string variant, bool pinnedStaging);

  // The size is in bytes, and is a multiple of 64.
  virtual uint64_t maxRunSize() const = 0;
  // Queues the work, and does not wait for it.
  virtual void transform(const Work& work, std::span<const BlockRun> runs) = 0;

  Buffers& buffers() const { return *buffers_; }
  // Runs the action in the context, and waits for the device.
  void complete(const std::function<void()>& action);

  DeviceInfo device_;

 private:
  // What widening a piece to whole blocks can add, rounded up to ChaCha20's block.
  static constexpr uint64_t kMaxAdded = 128;

  Block startOf(const Work& work, const Piece& piece);
  size_t runSome(const Work& work, std::span<const Piece> pieces);

  std::unique_ptr<Context> context_;
  std::unique_ptr<Buffers> buffers_;
  std::unique_ptr<Buffer> aligned_;  // where ragged and staged pieces are worked on
};

}  // namespace pxc::gl
