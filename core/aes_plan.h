// Cuts pieces of AES-CTR and AES-GCM messages into the records that the kernels read.
#pragma once

#include <vector>

#include "core/backend.h"
#include "core/kernel/dialect.h"

namespace pxc {

// A task before it is cut to size and given addresses.
struct Span {
  Memory input;
  Memory output;  // none with kernel::kHashOnly
  uint64_t size;
  uint32_t skip;
  uint32_t message;
  uint32_t flags;
  uint32_t firstBlock;
  uint32_t blocksAfter;

  // Removes and returns the first `bytes`, which must end at the end of a block or of the span.
  Span takeFront(uint64_t bytes);
  // The offsets of the memories, less these bases, are its addresses.
  kernel::Task task(uint64_t inputBase = 0, uint64_t outputBase = 0) const;
};

struct AesPlan {
  AesPlan(const Work& work, std::span<const Piece> pieces);

  // A size for tasks that makes about `wanted` of them, as a multiple of `unit` up to `largest`.
  uint64_t taskSize(uint64_t wanted, uint64_t unit, uint64_t largest) const;

  uint32_t rounds;
  bool gcm;
  std::vector<kernel::MessageRecord> messages;  // in GCM, one for each piece
  std::vector<kernel::uvec4> ivBlocks;
  std::vector<Span> spans;  // one with a skip stays inside its block
};

// Gives each last piece its tag or its verdict.
void takeOutcomes(Direction direction, std::span<const kernel::uvec4> outcomes, std::span<Piece> pieces);

}  // namespace pxc
