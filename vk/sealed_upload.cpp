#include "vk/sealed_upload.h"

#include <algorithm>

#include "base/streaming_copy.h"

namespace pxc::vk {
namespace {

// A 4K picture took 0.61 ms with these sizes, 0.89 with parts of 32 KiB, and 1.09 with 1 MiB for each worker.
constexpr size_t kCopyChunkSize = 128 * kKiB;
constexpr size_t kMinBytesPerCopier = 256 * kKiB;

void copyIn(uint8_t* to, ByteView from, Workers& copiers) {
  if (from.size() < 2 * kMinBytesPerCopier) {
    std::ranges::copy(from, to);
    return;
  }
  const auto copyPart = [&](size_t /*worker*/, size_t part) {
    const size_t start = part * kCopyChunkSize;
    streamingCopy(to + start, from.subspan(start, std::min(kCopyChunkSize, from.size() - start)));
  };
  copiers.run(std::min(from.size() / kMinBytesPerCopier, maxWorkers()), divideUp(from.size(), kCopyChunkSize),
              {copyPart});
}

}  // namespace

Piece SealedUpload::stage(const SealedPayload& payload, Workers& copiers) {
  const uint64_t aadAt = roundUp(payload.ciphertext.size(), kAesBlockSize);
  const DeviceBuffer& staged = ciphertext_.atLeast(aadAt + payload.aad.size());
  copyIn(staged.mapped().data(), payload.ciphertext, copiers);
  std::ranges::copy(payload.aad, staged.mapped().data() + aadAt);

  Piece piece = payload.piece();
  piece.input = staged.memory();
  piece.aad = staged.memory() + aadAt;
  piece.output = plaintext_.atLeast(piece.size).memory();
  return piece;
}

}  // namespace pxc::vk
