// The memory in which a sealed message is opened: its ciphertext on the host, and its plaintext on the
// device.
#pragma once

#include "base/parallel.h"
#include "vk/resources.h"

namespace pxc::vk {

class SealedUpload {
 public:
  explicit SealedUpload(const Device& device)
      : ciphertext_(device, Placement::Host), plaintext_(device, Placement::Device) {}

  // The piece's IV points into the payload.
  Piece stage(const SealedPayload& payload, Workers& copiers);

 private:
  GrowingBuffer ciphertext_;
  GrowingBuffer plaintext_;
};

}  // namespace pxc::vk
