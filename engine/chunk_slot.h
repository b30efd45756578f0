// ChaCha20-Poly1305 in the STREAM construction, as age has it: chunks of 64 KiB, each followed by its tag,
// whose nonces are their numbers and a flag for the last.
#pragma once

#include <optional>

#include "engine/backend.h"

namespace pxc {

constexpr uint64_t kStreamChunkSize = 64 * kKiB;

// Rows of a plaintext, which lie end to end in memory. A plain range is one row.
struct PlainRange {
  uint64_t offset;
  uint64_t rowSize;
  uint64_t rowStride;
  uint64_t rowCount;
  Memory memory;

  uint64_t size() const { return rowSize * rowCount; }
  uint64_t end() const { return offset + (rowCount - 1) * rowStride + rowSize; }
};

// Consecutive chunks, and the ranges that may touch them. To be sealed, they must be covered.
struct ChunkRun {
  const Key& key;
  uint64_t firstChunk;
  uint64_t chunkCount;
  uint64_t size;  // of their plaintext
  bool endsFile;
  std::span<const PlainRange> ranges;
  void* stream = nullptr;     // the caller's CUDA stream, if any
  bool followsStream = true;  // false if an earlier run in the slot has followed all that this one must
  Memory verdict{};           // a word on the device, which a wrong tag makes nonzero

  uint64_t start() const { return firstChunk * kStreamChunkSize; }
  uint64_t sealedSize() const { return size + chunkCount * kMaxTagSize; }
};

// Room for one run's ciphertext on its way to or from the device, where the work stays queued. Only `sealed`
// and `wait` may be called while another thread uses the backend.
class ChunkSlot : public NonCopyable {
 public:
  virtual MutableBytes sealed() = 0;
  virtual bool takes(const ChunkRun& run) const = 0;
  // Decrypts from `sealed` to the ranges. A chunk with a wrong tag gives zeros.
  virtual void open(const ChunkRun& run) = 0;
  virtual void seal(const ChunkRun& run) = 0;
  // Waits for the latest run, and returns the number of its first chunk with a wrong tag.
  virtual std::optional<uint64_t> wait() = 0;
};

}  // namespace pxc
