// Fits work to a backend: host memory goes through its staging, and long pieces are cut to its limit.
#pragma once

#include "engine/backend.h"

namespace pxc {

// When it decrypts with a tag or padding, a whole message that does not pass has its output zeroed.
void runPieces(Backend& backend, const Work& work, std::span<Piece> pieces);
inline void runPiece(Backend& backend, const Work& work, Piece& piece) {
  runPieces(backend, work, {&piece, 1});
}

// Either side may be host memory.
void copyMemory(Backend& backend, Memory to, Memory from, uint64_t size);
void zeroMemory(Backend& backend, Memory memory, uint64_t size);

// Device memory that is wiped when it is let go.
class Scratch : public NonCopyable {
 public:
  Scratch(Backend& backend, uint64_t size)
      : backend_(backend), size_(size), buffer_(backend.allocate(size)) {}
  ~Scratch() override {
    bestEffort([&] { backend_.zero(memory(), size_); });
  }
  Memory memory() const { return buffer_->memory(); }

 private:
  Backend& backend_;
  uint64_t size_;
  std::unique_ptr<Buffer> buffer_;
};

}  // namespace pxc
