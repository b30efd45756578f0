// ECB or CBC on pieces of any size: it hands the backend whole blocks, and adds or removes PKCS#7 padding.
#pragma once

#include <optional>

#include "core/runner.h"

namespace pxc {

class BlockStream : public Pinned {
 public:
  // The key and the IV must outlive it.
  BlockStream(Backend& backend, const Work& work, const Key& key, ByteView iv, bool padded);

  // What the next update would write.
  uint64_t outputSize(uint64_t inputSize) const;
  void update(Memory input, uint64_t size, Memory output);

  // Throws if the message cannot end here.
  void checkComplete() const;
  // The bytes written, at most a block, or none if the padding is wrong.
  std::optional<uint64_t> finish(Memory output);

 private:
  void transform(Memory input, uint64_t size, Memory output);
  void hold(Memory input, uint64_t size);
  std::optional<uint64_t> sizeWithoutPadding();

  Backend& backend_;
  Work work_;
  const Key& key_;
  ByteView iv_;
  bool padded_;
  std::unique_ptr<Carry> carry_;
  // The input that is not yet transformed stays on the device, since it may be plaintext.
  Scratch held_;
  uint64_t heldSize_ = 0;
  uint64_t position_ = 0;
};

// The most that a whole message can write.
uint64_t paddedOutputSize(Direction direction, uint64_t inputSize);
// Runs a whole message with padding. Gives the bytes written, or none with the output zeroed.
std::optional<uint64_t> runPadded(Backend& backend, const Work& work, const Piece& message);

}  // namespace pxc
