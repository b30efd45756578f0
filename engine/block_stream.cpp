#include "engine/block_stream.h"

#include <algorithm>

#include "base/secret.h"

namespace pxc {

BlockStream::BlockStream(Backend& backend, const Work& work, const Key& key, ByteView iv)
    : backend_(backend),
      work_(work),
      key_(key),
      iv_(iv),
      framing_(work.framing),
      state_(backend.createStreamState()),
      held_(backend, framing_.unit) {
  work_.framing.padded = false;
}

uint64_t BlockStream::outputSize(uint64_t inputSize) const {
  const uint64_t available = heldSize_ + inputSize;
  // Any whole block of ciphertext may be the one with the padding, until a byte follows it.
  const bool holdsLastBlock = framing_.padded && work_.direction == Direction::Decrypt && available > 0;
  return (available - (holdsLastBlock ? 1 : 0)) / framing_.unit * framing_.unit;
}

void BlockStream::update(Memory input, uint64_t size, Memory output) {
  uint64_t ready = outputSize(size);
  std::optional<Scratch> copy;
  if (heldSize_ > 0 && ready > 0) {
    if (input == output) {
      // The output runs ahead of the input by the held bytes, and would overwrite it.
      copyMemory(backend_, copy.emplace(backend_, size).memory(), input, size);
      input = copy->memory();
    }
    const uint64_t missing = framing_.unit - heldSize_;
    hold(input, missing);
    transform(held_.memory(), framing_.unit, output);
    heldSize_ = 0;
    input = input + missing;
    size -= missing;
    output = output + framing_.unit;
    ready -= framing_.unit;
  }
  transform(input, ready, output);
  hold(input + ready, size - ready);
}

void BlockStream::checkComplete() const {
  framing_.checkLength(work_.cipher, work_.direction, position_ + heldSize_);
}

std::optional<uint64_t> BlockStream::finish(Memory output) {
  if (!framing_.padded) {
    transform(held_.memory(), heldSize_, output);  // XTS's short last sector
    return heldSize_;
  }
  if (work_.direction == Direction::Encrypt) {
    const uint64_t count = kAesBlockSize - heldSize_;
    hold(Memory::host(Bytes(count, static_cast<uint8_t>(count)).data()), count);
    transform(held_.memory(), kAesBlockSize, output);
    return kAesBlockSize;
  }
  const std::optional<uint64_t> size = backend_.pads() ? openLastOnDevice() : openLastOnHost();
  if (size) copyMemory(backend_, output, held_.memory(), *size);
  return size;
}

void BlockStream::transform(Memory input, uint64_t size, Memory output) {
  if (size == 0) return;
  Piece piece = nextPiece(input, size, output);
  runPiece(backend_, work_, piece);
  position_ += size;
}

Piece BlockStream::nextPiece(Memory input, uint64_t size, Memory output) const {
  return {.key = &key_,
          .iv = iv_,
          .input = input,
          .output = output,
          .size = size,
          .position = position_,
          .first = position_ == 0,
          .last = false,
          .streamState = state_.get()};
}

std::optional<uint64_t> BlockStream::openLastOnDevice() {
  Work padded = work_;
  padded.framing = framing_;
  Piece piece = nextPiece(held_.memory(), kAesBlockSize, held_.memory());
  piece.last = true;
  runPiece(backend_, padded, piece);
  return piece.authentic ? std::optional(padded.writtenBy(piece)) : std::nullopt;
}

void BlockStream::hold(Memory input, uint64_t size) {
  copyMemory(backend_, held_.memory() + heldSize_, input, size);
  heldSize_ += size;
}

// Reads back only the bytes that claim to be padding, so no plaintext of a valid message reaches the host.
std::optional<uint64_t> BlockStream::openLastOnHost() {
  transform(held_.memory(), kAesBlockSize, held_.memory());
  std::array<uint8_t, kAesBlockSize> padding{};
  const auto readLast = [&](uint64_t count) {
    copyMemory(backend_, Memory::host(padding.data()), held_.memory() + (kAesBlockSize - count), count);
  };
  readLast(1);
  const uint8_t claimed = padding[0];
  const uint64_t count = std::clamp<uint64_t>(claimed, 1, kAesBlockSize);
  readLast(count);
  const bool right =
      claimed == count && std::count(padding.begin(), padding.begin() + count, claimed) == claimed;
  wipe(padding);
  return right ? std::optional(kAesBlockSize - count) : std::nullopt;
}

void runMessages(Backend& backend, const Work& work, std::span<Piece> messages) {
  if (!work.framing.padded || backend.pads()) return runPieces(backend, work, messages);
  backend.checkSupports(work.cipher, work.direction);
  for (Piece& message : messages) {
    BlockStream stream(backend, work, *message.key, message.iv);
    const uint64_t body = stream.outputSize(message.size);
    stream.update(message.input, message.size, message.output);
    const std::optional<uint64_t> rest = stream.finish(message.output + body);
    message.authentic = rest.has_value();
    if (rest) message.padding = static_cast<uint32_t>(kAesBlockSize - *rest);
    if (!rest) zeroMemory(backend, message.output, message.size);
  }
}

}  // namespace pxc
