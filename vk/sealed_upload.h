// The memory in which sealed messages are opened: their ciphertext on the host, and their plaintext on the
// device.
#pragma once

#include "base/parallel.h"
#include "vk/resources.h"

namespace pxc::vk {

class SealedUpload {
 public:
  explicit SealedUpload(const Device& device)
      : ciphertext_(device, Placement::Host), plaintext_(device, Placement::Device) {}

  // Each piece's IV points into its payload. A shader can bind each output.
  std::vector<Piece> stage(const std::vector<const SealedPayload*>& payloads, Workers& copiers);

 private:
  GrowingBuffer ciphertext_;
  GrowingBuffer plaintext_;
};

}  // namespace pxc::vk
