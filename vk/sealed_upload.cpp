#include "vk/sealed_upload.h"

#include <algorithm>

#include "base/streaming_copy.h"
#include "vk/cipher/tasks.h"

namespace pxc::vk {
namespace {

// A 4K picture took 0.61 ms with these sizes, 0.89 with parts of 32 KiB, and 1.09 with 1 MiB for each worker.
constexpr size_t kCopyChunkSize = 128 * kKiB;
constexpr size_t kMinBytesPerCopier = 256 * kKiB;

struct Chunk {
  uint8_t* to;
  ByteView from;
};

void copyIn(std::span<const Chunk> chunks, uint64_t totalSize, Workers& copiers) {
  if (totalSize < 2 * kMinBytesPerCopier) {
    for (const auto& [to, from] : chunks) std::ranges::copy(from, to);
    return;
  }
  const auto copyChunk = [&](size_t /*worker*/, size_t i) { streamingCopy(chunks[i].to, chunks[i].from); };
  copiers.run(std::min(totalSize / kMinBytesPerCopier, maxWorkers()), chunks.size(), {copyChunk});
}

uint64_t roomFor(const SealedPayload& payload) {
  return roundUp(payload.ciphertext.size(), kBindingAlignment);
}

}  // namespace

std::vector<Piece> SealedUpload::stage(const std::vector<const SealedPayload*>& payloads, Workers& copiers) {
  uint64_t textSize = 0;
  uint64_t aadSize = 0;
  for (const SealedPayload* payload : payloads) {
    textSize += roomFor(*payload);
    aadSize += roundUp(payload->aad.size(), kAesBlockSize);
  }
  const DeviceBuffer& staged = ciphertext_.atLeast(textSize + aadSize);
  const Memory plaintext = plaintext_.atLeast(textSize).memory();

  std::vector<Piece> pieces;
  std::vector<Chunk> chunks;
  uint64_t textAt = 0;
  uint64_t aadAt = textSize;
  for (const SealedPayload* payload : payloads) {
    const ByteView text = payload->ciphertext;
    for (size_t done = 0; done < text.size(); done += kCopyChunkSize)
      chunks.push_back({&staged.mapped()[textAt + done],
                        text.subspan(done, std::min(kCopyChunkSize, text.size() - done))});
    std::ranges::copy(payload->aad, staged.mapped().data() + aadAt);
    Piece& piece = pieces.emplace_back(payload->piece());
    piece.input = staged.memory() + textAt;
    piece.aad = staged.memory() + aadAt;
    piece.output = plaintext + textAt;
    textAt += roomFor(*payload);
    aadAt += roundUp(payload->aad.size(), kAesBlockSize);
  }
  copyIn(chunks, textSize, copiers);
  return pieces;
}

}  // namespace pxc::vk
