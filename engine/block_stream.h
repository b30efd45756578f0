// ECB, CBC or XTS on pieces of any size: it hands the backend whole blocks or sectors, and adds or removes
// PKCS#7 padding.
#pragma once

#include <optional>

#include "engine/runner.h"

namespace pxc {

class BlockStream : public NonCopyable {
 public:
  // The key and the IV must outlive the stream.
  BlockStream(Backend& backend, const Work& work, const Key& key, ByteView iv);

  // The number of bytes that the next update would write.
  uint64_t outputSize(uint64_t inputSize) const;
  void update(Memory input, uint64_t size, Memory output);

  // Throws if the message cannot end here.
  void checkComplete() const;
  uint64_t maxFinalSize() const { return framing_.padded ? kAesBlockSize : heldSize_; }
  // Returns the number of bytes written, or nullopt if the padding is wrong.
  std::optional<uint64_t> finish(Memory output);

 private:
  void transform(Memory input, uint64_t size, Memory output);
  void hold(Memory input, uint64_t size);
  Piece nextPiece(Memory input, uint64_t size, Memory output) const;
  // These decrypt the held block, and return its size without padding.
  std::optional<uint64_t> openLastOnDevice();
  std::optional<uint64_t> openLastOnHost();

  Backend& backend_;
  Work work_;
  const Key& key_;
  ByteView iv_;
  Framing framing_;
  std::unique_ptr<StreamState> state_;
  // The input that is not yet transformed stays on the device, since it may be plaintext.
  Scratch held_;
  uint64_t heldSize_ = 0;
  uint64_t position_ = 0;
};

// Like runPieces, but for whole messages, and it pads for a backend that does not.
void runMessages(Backend& backend, const Work& work, std::span<Piece> messages);

}  // namespace pxc
