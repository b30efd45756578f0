// Fits work to a backend: host memory goes through the staging, and long pieces are cut to the backend's
// limit.
#pragma once

#include "engine/backend.h"

namespace pxc {

// In a decryption, a whole message that fails its tag or padding check has its output zeroed.
void runPieces(Backend& backend, const Work& work, std::span<Piece> pieces);
inline void runPiece(Backend& backend, const Work& work, Piece& piece) {
  runPieces(backend, work, {&piece, 1});
}

// These two are steps of runPieces. The first says whether the pieces can go to the backend as they are.
bool canRunDirectly(const Backend& backend, const Work& work, std::span<const Piece> pieces);
void zeroUnverified(Backend& backend, const Work& work, std::span<const Piece> pieces);

// Either side may be host memory.
void copyMemory(Backend& backend, Memory to, Memory from, uint64_t size);
void zeroMemory(Backend& backend, Memory memory, uint64_t size);

// Device memory that is wiped when it is destroyed.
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
