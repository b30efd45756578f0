#include "core/aes_plan.h"

#include <endian.h>

#include <algorithm>
#include <cstring>

#include "core/compute_backend.h"

namespace pxc {
namespace {

using kernel::MessageRecord;
using kernel::uvec4;

uint32_t blocksIn(uint64_t bytes) { return static_cast<uint32_t>(divideUp(bytes, kAesBlockSize)); }

// Pads with zeros.
uvec4 blockOf(ByteView bytes) {
  uvec4 block(0);
  std::memcpy(&block, bytes.data(), std::min(bytes.size(), sizeof block));
  return block;
}

uvec4 bigEndianBlock(uint64_t high, uint64_t low) {
  const std::array<uint64_t, 2> halves = {htobe64(high), htobe64(low)};
  return blockOf(viewOf(halves.data(), sizeof halves));
}

void addSpan(AesPlan& plan, Span span) {
  if (span.skip != 0 && span.skip + span.size > kAesBlockSize)
    plan.spans.push_back(span.takeFront(kAesBlockSize - span.skip));
  if (span.size > 0) plan.spans.push_back(span);
}

// Kernels add to the counter's low word alone, so each carry out of it starts a new record.
void planCtr(AesPlan& plan, const Piece& piece) {
  for (uint64_t done = 0; done < piece.size;) {
    const uint64_t position = piece.position + done;
    const uint64_t block = position / kAesBlockSize;
    const uint64_t low = readBigEndian(piece.iv.last(8)) + block;
    const uint64_t high = readBigEndian(piece.iv.first(8)) + (low < block ? 1 : 0);
    const auto skip = static_cast<uint32_t>(position % kAesBlockSize);
    const uint64_t untilCarry = ((uint64_t{1} << 32) - static_cast<uint32_t>(low)) * kAesBlockSize - skip;
    const uint64_t size = std::min(piece.size - done, untilCarry);

    addSpan(plan, {piece.input + done, piece.output + done, size, skip,
                   static_cast<uint32_t>(plan.messages.size()), 0, 0, 0});
    MessageRecord& record = plan.messages.emplace_back();
    record.counter = bigEndianBlock(high, low);
    record.key = slotOf(piece.key);
    done += size;
  }
}

void planGcmIv(AesPlan& plan, MessageRecord& record, ByteView iv) {
  if (iv.size() == 12) {
    record.counter = blockOf(iv) ^ bigEndianBlock(0, 1);
    return;
  }
  record.firstIvBlock = static_cast<uint32_t>(plan.ivBlocks.size());
  record.ivBlockCount = blocksIn(iv.size()) + 1;
  for (size_t at = 0; at < iv.size(); at += kAesBlockSize) plan.ivBlocks.push_back(blockOf(iv.subspan(at)));
  plan.ivBlocks.push_back(bigEndianBlock(0, 8 * iv.size()));
}

void planGcmRecord(AesPlan& plan, Direction direction, const Piece& piece) {
  const uint64_t end = piece.position + piece.size;
  std::array<uint8_t, kMaxTagSize> tagMask{};
  std::fill_n(tagMask.begin(), piece.tagSize, 0xff);

  const auto message = static_cast<uint32_t>(plan.messages.size());
  MessageRecord& record = plan.messages.emplace_back();
  planGcmIv(plan, record, piece.iv);
  record.lengths = bigEndianBlock(8 * piece.aadSize, 8 * end);
  record.tagMask = blockOf(tagMask);
  record.tag = blockOf(piece.tag) & record.tagMask;
  record.key = slotOf(piece.key);
  record.nonceMask = slotOf(piece.nonceMask);
  record.carry = slotOf(piece.carry);
  record.flags = (piece.first ? kernel::kFirstPiece : 0) | (piece.last ? kernel::kLastPiece : 0) |
                 (direction == Direction::Decrypt ? kernel::kCheckTag : 0);
  record.newBlocks = blocksIn(end) - blocksIn(piece.position);
  if (piece.first)
    addSpan(plan, {piece.aad, {}, piece.aadSize, 0, message, kernel::kHashOnly, 0, record.newBlocks});
}

void planGcmText(AesPlan& plan, Direction direction, const Piece& piece, uint32_t message) {
  const uint32_t hashed = direction == Direction::Encrypt ? kernel::kHashOutput : 0;
  addSpan(plan, {piece.input, piece.output, piece.size, static_cast<uint32_t>(piece.position % kAesBlockSize),
                 message, piece.output ? hashed : kernel::kHashOnly,
                 static_cast<uint32_t>(1 + piece.position / kAesBlockSize), 0});
}

}  // namespace

Span Span::takeFront(uint64_t bytes) {
  Span front = *this;
  front.size = bytes;
  input = input + bytes;
  output = output + bytes;
  size -= bytes;
  firstBlock += blocksIn(skip + bytes);
  skip = 0;
  front.blocksAfter += blocksIn(size);
  return front;
}

kernel::Task Span::task(uint64_t inputBase, uint64_t outputBase) const {
  const uint64_t from = input.offset - inputBase;
  const uint64_t to = output ? output.offset - outputBase : 0;
  const auto low = [](uint64_t value) { return static_cast<uint32_t>(value); };
  return {low(from), low(from >> 32), low(to), low(to >> 32), low(size),
          skip,      message,         flags,   firstBlock,    blocksAfter};
}

AesPlan::AesPlan(const Work& work, std::span<const Piece> pieces)
    : rounds(aesRounds(work.cipher.keySize)), gcm(work.cipher.mode == Mode::Gcm) {
  messages.reserve(pieces.size());
  spans.reserve(pieces.size());
  if (!gcm) {
    for (const Piece& piece : pieces) planCtr(*this, piece);
    return;
  }
  // All associated data comes first, which keeps spans in the same buffer next to each other.
  for (const Piece& piece : pieces) planGcmRecord(*this, work.direction, piece);
  for (uint32_t i = 0; i < pieces.size(); ++i) planGcmText(*this, work.direction, pieces[i], i);
}

uint64_t AesPlan::taskSize(uint64_t wanted, uint64_t unit, uint64_t largest) const {
  uint64_t total = 0;
  for (const Span& span : spans) total += span.size;
  return std::clamp(roundUp(divideUp(total, wanted), unit), unit, largest);
}

void takeOutcomes(Direction direction, std::span<const uvec4> outcomes, std::span<Piece> pieces) {
  const uvec4 authentic(kernel::kAuthentic);
  for (size_t i = 0; i < pieces.size(); ++i) {
    if (!pieces[i].last) continue;
    if (direction == Direction::Encrypt) {
      std::memcpy(pieces[i].tag.data(), &outcomes[i], kMaxTagSize);
    } else {
      pieces[i].authentic = std::memcmp(&outcomes[i], &authentic, sizeof authentic) == 0;
    }
  }
}

}  // namespace pxc
