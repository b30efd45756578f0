#include "engine/plan.h"

#include <endian.h>

#include <algorithm>
#include <cstring>

#include "engine/compute_backend.h"

namespace pxc {
namespace {

using kernel::MessageRecord;
using kernel::uvec4;

uint32_t blocksIn(uint64_t bytes) { return static_cast<uint32_t>(divideUp(bytes, kAesBlockSize)); }

// A short input is padded with zeros.
uvec4 blockOf(ByteView bytes) {
  uvec4 block(0);
  std::memcpy(&block, bytes.data(), std::min(bytes.size(), sizeof block));
  return block;
}

uvec4 littleEndianBlock(uint64_t first, uint64_t second) {
  return {lowWord(first), highWord(first), lowWord(second), highWord(second)};
}

uvec4 bigEndianBlock(uint64_t high, uint64_t low) { return littleEndianBlock(htobe64(high), htobe64(low)); }

// A batch plans one for each message, and words that are read singly need no copy.
uint32_t wordOf(ByteView iv, size_t index) {
  uint32_t word = 0;
  std::memcpy(&word, &iv[sizeof word * index], sizeof word);
  return word;
}

uvec4 maskOfTag(size_t size) {
  static constexpr auto kBytes = [] {
    std::array<uint8_t, 2 * kMaxTagSize> bytes{};
    std::fill_n(bytes.begin(), kMaxTagSize, 0xff);
    return bytes;
  }();
  return blockOf(ByteView(kBytes).subspan(kMaxTagSize - size, kMaxTagSize));
}

uvec4 advancedIv(Mode mode, ByteView iv, uint64_t steps) {
  Block counter{};
  std::ranges::copy(iv, counter.end() - std::ssize(iv));
  return blockOf(advanced(mode, counter, steps));
}

void addSpan(Plan& plan, const Span& span) {
  if (span.size == 0) return;
  Span& first = plan.spans.emplace_back(span);
  if (span.skip == 0 || span.skip + span.size <= kAesBlockSize) return;
  Span rest = first;
  first = rest.takeFront(kAesBlockSize - span.skip);
  plan.spans.push_back(rest);
}

// Kernels add to the counter's low word alone, so each carry out of it starts a new record.
void planCtr(Plan& plan, const Piece& piece) {
  for (uint64_t done = 0; done < piece.size;) {
    const uint64_t position = piece.position + done;
    const uvec4 counter = advancedIv(Mode::Ctr, piece.iv, position / kAesBlockSize);
    const auto skip = static_cast<uint32_t>(position % kAesBlockSize);
    const uint64_t untilCarry = ((uint64_t{1} << 32) - be32toh(counter.w)) * kAesBlockSize - skip;
    const uint64_t size = std::min(piece.size - done, untilCarry);

    addSpan(plan, {piece.input + done, piece.output + done, size, skip,
                   static_cast<uint32_t>(plan.messages.size()), 0, 0, 0});
    MessageRecord& record = plan.messages.emplace_back();
    record.counter = counter;
    record.key = slotOf(piece.key);
    done += size;
  }
}

void planGcmIv(Plan& plan, MessageRecord& record, ByteView iv) {
  if (iv.size() == 12) {
    record.counter = {wordOf(iv, 0), wordOf(iv, 1), wordOf(iv, 2), htobe32(1)};
    return;
  }
  record.firstIvBlock = static_cast<uint32_t>(plan.workBlocks.size());
  record.ivBlockCount = blocksIn(iv.size()) + 1;
  for (size_t at = 0; at < iv.size(); at += kAesBlockSize) plan.workBlocks.push_back(blockOf(iv.subspan(at)));
  plan.workBlocks.push_back(bigEndianBlock(0, 8 * iv.size()));
}

// Starts the piece's message record. The caller sets its counter.
MessageRecord& startRecord(Plan& plan, const Piece& piece, uint32_t message) {
  MessageRecord& record = plan.messages[message];
  record.key = slotOf(piece.key);
  record.stateSlot = slotOf(piece.streamState);
  record.flags = (piece.first ? kernel::kFirstPiece : 0) | (piece.last ? kernel::kLastPiece : 0) |
                 (plan.decrypting ? kernel::kCheckTag : 0);
  return record;
}

// Tasks count in blocks of 16 bytes. ChaCha20's record starts at a block of 64, and GCM's at J0, which is for
// the tag.
void planKeystream(Plan& plan, const Piece& piece, uint32_t message) {
  const uint64_t block = piece.position / kAesBlockSize;
  const uint32_t hashed = plan.decrypting ? 0 : kernel::kHashOutput;
  addSpan(plan, {piece.input, piece.output, piece.size, static_cast<uint32_t>(piece.position % kAesBlockSize),
                 message, piece.output ? hashed : kernel::kHashOnly,
                 static_cast<uint32_t>(plan.mode == Mode::Gcm ? 1 + block : block % 4), 0});
}

void planChaCha20(Plan& plan, const Piece& piece, uint32_t message) {
  startRecord(plan, piece, message).counter = advancedIv(Mode::ChaCha20, piece.iv, piece.position / 64);
  planKeystream(plan, piece, message);
}

// Plans an AEAD message's record and associated data, but not its text.
void planTagged(Plan& plan, const Piece& piece, uint32_t message) {
  const uint64_t end = piece.position + piece.size;
  MessageRecord& record = startRecord(plan, piece, message);
  if (plan.mode == Mode::Gcm) {
    planGcmIv(plan, record, piece.iv);
    record.lengths = bigEndianBlock(8 * piece.aadSize, 8 * end);
  } else {
    record.counter = {static_cast<uint32_t>(1 + piece.position / 64), wordOf(piece.iv, 0),
                      wordOf(piece.iv, 1), wordOf(piece.iv, 2)};
    record.lengths = littleEndianBlock(piece.aadSize, end);
  }
  record.tagMask = maskOfTag(piece.tagSize);
  record.tag = blockOf(piece.tag) & record.tagMask;
  record.nonceMask = slotOf(piece.nonceMask);
  record.newBlocks = blocksIn(end) - blocksIn(piece.position);
  if (piece.first && piece.aadSize > 0)
    addSpan(plan, {piece.aad, {}, piece.aadSize, 0, message, kernel::kHashOnly, 0, record.newBlocks});
}

void planBlocks(Plan& plan, const Work& work, const Piece& piece, uint32_t message) {
  const uint32_t unit = work.framing.unit;
  startRecord(plan, piece, message).counter =
      advancedIv(Mode::Xts, piece.iv, plan.mode == Mode::Xts ? piece.position / unit : 0);
  const uint64_t size = work.maxOutputSize(piece);
  const uint32_t flags = (piece.last && work.givesVerdict() ? kernel::kCheckPadding : 0) |
                         static_cast<uint32_t>(size - piece.size) << kernel::kPaddingShift;
  addSpan(plan, {piece.input, piece.output, size, 0, message, flags, 0, 0, unit});
}

}  // namespace

Span Span::takeFront(uint64_t bytes) {
  Span front = *this;
  front.size = bytes;
  input = input + bytes;
  output = output + bytes;
  size -= bytes;
  firstBlock += static_cast<uint32_t>(divideUp(skip + bytes, unit));
  skip = 0;
  front.blocksAfter += static_cast<uint32_t>(divideUp(size, unit));
  return front;
}

// Flattening keeps each record in registers until it is stored, which halves the time of a batch.
[[gnu::flatten]] void Plan::assign(const Work& work, std::span<const Piece> pieces) {
  mode = work.cipher.mode;
  decrypting = work.direction == Direction::Decrypt;
  rounds = work.cipher.rounds();
  framing = work.framing;
  outcomeCount = work.cipher.authenticated || work.givesVerdict() ? pieces.size() : 0;
  messages.clear();
  workBlocks.clear();
  spans.clear();
  if (mode != Mode::Ctr) messages.resize(pieces.size());
  spans.reserve(pieces.size());
  for (uint32_t i = 0; i < pieces.size(); ++i) {
    if (mode == Mode::Ctr) planCtr(*this, pieces[i]);
    if (mode == Mode::ChaCha20) planChaCha20(*this, pieces[i], i);
    if (work.cipher.invertsAes()) planBlocks(*this, work, pieces[i], i);
    if (work.cipher.authenticated) planTagged(*this, pieces[i], i);
  }
  if (!work.cipher.authenticated) return;
  // All associated data comes first, which keeps spans in the same buffer next to each other.
  for (uint32_t i = 0; i < pieces.size(); ++i) planKeystream(*this, pieces[i], i);
  if (mode == Mode::ChaCha20Poly1305) workBlocks.resize(kernel::kBlocksPerSum * pieces.size());
}

uint64_t Plan::taskSize(uint64_t wanted, uint64_t row, uint64_t maxSize) const {
  uint64_t total = 0;
  for (const Span& span : spans) total += span.size;
  const uint64_t size = std::clamp(roundUp(divideUp(total, wanted), row), row, maxSize);
  return mode == Mode::Xts ? std::max<uint64_t>(1, size / framing.unit) * framing.unit : size;
}

std::vector<std::vector<Span>> Plan::takeWaves(uint64_t maxSize) {
  std::vector<std::vector<Span>> waves;
  for (Span& span : spans) {
    for (size_t wave = 0; span.size > 0; ++wave) {
      if (wave == waves.size()) waves.emplace_back();
      waves[wave].push_back(span.takeFront(std::min(maxSize, span.size)));
    }
  }
  workBlocks.resize(messages.size(), uvec4(0));
  return waves;
}

void Plan::takeOutcomes(std::span<const uvec4> outcomes, std::span<Piece> pieces) const {
  const uvec4 authentic(kernel::kAuthentic);
  for (size_t i = 0; i < outcomeCount; ++i) {
    if (!pieces[i].last) continue;
    if (framing.padded) {
      pieces[i].padding = outcomes[i].x;
      pieces[i].authentic = outcomes[i].x != 0;
    } else if (decrypting) {
      pieces[i].authentic = std::memcmp(&outcomes[i], &authentic, sizeof authentic) == 0;
    } else {
      std::memcpy(pieces[i].tag.data(), &outcomes[i], kMaxTagSize);
    }
  }
}

}  // namespace pxc
