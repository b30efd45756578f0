// Cuts pieces of messages into the records that the kernels read.
#pragma once

#include <vector>

#include "engine/backend.h"
#include "engine/kernels/dialect.h"

namespace pxc {

constexpr uint32_t lowWord(uint64_t value) { return static_cast<uint32_t>(value); }
constexpr uint32_t highWord(uint64_t value) { return lowWord(value >> 32); }

// A task before it is cut to size and given addresses.
struct Span {
  Memory input;
  Memory output;  // none with kernel::kHashOnly
  uint64_t size;  // of the output, where padding makes that longer
  uint32_t skip;
  uint32_t message;
  uint32_t flags;
  uint32_t firstBlock;
  uint32_t blocksAfter;
  uint32_t unit = kAesBlockSize;  // what firstBlock and blocksAfter count

  uint64_t inputSize() const { return size - (blocksAfter == 0 ? flags >> kernel::kPaddingShift : 0); }

  // Removes and returns the first `bytes`, which must end at the end of a unit or of the span.
  Span takeFront(uint64_t bytes);
  // The task's addresses are the input's and the output's offsets.
  kernel::Task task() const {
    const uint64_t to = output ? output.offset : 0;
    return {lowWord(input.offset),
            highWord(input.offset),
            lowWord(to),
            highWord(to),
            lowWord(size),
            skip,
            message,
            flags,
            firstBlock,
            blocksAfter};
  }
};

struct Plan {
  Plan() = default;
  Plan(const Work& work, std::span<const Piece> pieces) { assign(work, pieces); }
  // Reuses the plan's storage, which for a batch would otherwise be mapped afresh each time.
  void assign(const Work& work, std::span<const Piece> pieces);

  // The size that cuts what is left of the spans into about `wanted` tasks: a multiple of `row` bytes up to
  // `maxSize`, or whole sectors.
  uint64_t taskSize(uint64_t wanted, uint64_t row, uint64_t maxSize) const;

  // Consumes the spans. Allocates the work blocks through which tasks pass CBC's chaining values.
  template <typename Take>
  void cutTasks(uint64_t size, Take take) {
    size_t count = 0;
    for (Span& span : spans) {
      for (; span.size > size; ++count) take(span.takeFront(size));
      if (span.size == 0) continue;
      take(span);
      ++count;
    }
    spans.clear();
    if (mode == Mode::Cbc) workBlocks.resize(count, kernel::uvec4(0));
  }

  // Cuts a CBC encryption into waves. A wave has at most one task of each message, and must follow the wave
  // before.
  std::vector<std::vector<Span>> takeWaves(uint64_t maxSize);

  bool isSerial() const { return mode == Mode::Cbc && !decrypting; }
  // Gives each last piece its tag, its verdict or its padding.
  void takeOutcomes(std::span<const kernel::uvec4> outcomes, std::span<Piece> pieces) const;

  Mode mode{};
  bool decrypting = false;
  uint32_t rounds = 0;
  Framing framing;
  size_t outcomeCount = 0;
  std::vector<kernel::MessageRecord> messages;  // one for each piece, except in CTR
  // GCM's long IVs; or zeros, for Poly1305's sums or CBC's chains between tasks.
  std::vector<kernel::uvec4> workBlocks;
  std::vector<Span> spans;  // a span with a skip stays inside its block
};

}  // namespace pxc
