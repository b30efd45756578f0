// The memory in which a sealed message is opened: its ciphertext on the host, and its plaintext on the
// device.
#pragma once

#include <algorithm>

#include "vk/resources.h"

namespace pxc::vk {

class SealedUpload {
 public:
  explicit SealedUpload(const Device& device)
      : ciphertext_(device, Placement::Host), plaintext_(device, Placement::Device) {}

  // The piece's IV points into the payload.
  Piece stage(const SealedPayload& payload) {
    const uint64_t aadAt = roundUp(payload.ciphertext.size(), kAesBlockSize);
    const DeviceBuffer& staged = ciphertext_.atLeast(aadAt + payload.aad.size());
    std::copy(payload.ciphertext.begin(), payload.ciphertext.end(), staged.mapped().data());
    std::copy(payload.aad.begin(), payload.aad.end(), staged.mapped().data() + aadAt);

    Piece piece = payload.piece();
    piece.input = staged.memory();
    piece.aad = staged.memory() + aadAt;
    piece.output = plaintext_.atLeast(piece.size).memory();
    return piece;
  }

 private:
  GrowingBuffer ciphertext_;
  GrowingBuffer plaintext_;
};

}  // namespace pxc::vk
