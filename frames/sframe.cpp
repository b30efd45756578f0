#include "frames/sframe.h"

#include <bit>

#include "engine/runner.h"

namespace pxc::frames {
namespace {

constexpr uint16_t kCipherSuite = 4;
constexpr size_t kNonceSize = 12;
// A field's nibble holds a value below this, or this plus the value's length less one.
constexpr uint8_t kExtended = 8;

uint8_t appendField(Bytes& to, uint64_t value) {
  if (value < kExtended) return static_cast<uint8_t>(value);
  const size_t size = divideUp(std::bit_width(value), 8);
  appendBigEndian(to, value, size);
  return static_cast<uint8_t>(kExtended + size - 1);
}

uint64_t readField(WireReader& reader, unsigned nibble) {
  return nibble < kExtended ? nibble : readBigEndian(reader.bytes(nibble - kExtended + 1));
}

Bytes labelFor(std::string_view text, uint64_t keyId) {
  Bytes label(text.begin(), text.end());
  appendBigEndian(label, keyId, 8);
  appendBigEndian(label, kCipherSuite, 2);
  return label;
}

}  // namespace

SFrameHeader SFrameHeader::read(WireReader& reader) {
  const unsigned nibbles = reader.number<uint8_t>();
  return {readField(reader, nibbles >> 4), readField(reader, nibbles & 15)};
}

Bytes SFrameHeader::serialise() const {
  Bytes bytes(1);
  const uint8_t high = appendField(bytes, keyId);
  const uint8_t low = appendField(bytes, counter);
  bytes[0] = static_cast<uint8_t>(high << 4 | low);
  return bytes;
}

SFrame SFrame::read(WireReader& reader) {
  const ByteView all = reader.rest();
  SFrame frame;
  frame.header = SFrameHeader::read(reader);
  frame.headerBytes = all.first(all.size() - reader.rest().size());
  reader.require(reader.rest().size() >= frame.tag.size());
  frame.ciphertext = reader.bytes(reader.rest().size() - frame.tag.size());
  reader.fill(frame.tag);
  return frame;
}

SFrameKey::SFrameKey(Backend& backend, const Key& baseKey, uint64_t keyId)
    : backend_(backend),
      keyId_(keyId),
      key_(backend.deriveKey({&SealedPayload::cipher(), SealedPayload::cipher().keySize}, baseKey, {},
                             labelFor("SFrame 1.0 Secret key ", keyId))),
      salt_(backend.deriveKey({nullptr, kNonceSize}, baseKey, {},
                              labelFor("SFrame 1.0 Secret salt ", keyId))) {}

SealedPayload SFrameKey::payloadOf(const SFrame& frame, ByteView metadata) const {
  SealedPayload payload{key_.get(), salt_.get(), {}, {}, frame.ciphertext, frame.tag};
  for (size_t i = 0; i < 8; ++i)
    payload.iv[kNonceSize - 1 - i] = static_cast<uint8_t>(frame.header.counter >> (8 * i));
  append(payload.aad, frame.headerBytes);
  append(payload.aad, metadata);
  return payload;
}

void SFrameKey::seal(Bytes& to, uint64_t counter, ByteView metadata, ByteView plaintext) const {
  const SFrameHeader header{keyId_, counter};
  const Bytes headerBytes = header.serialise();
  const SealedPayload payload = payloadOf({header, headerBytes, plaintext}, metadata);
  append(to, headerBytes);
  const size_t start = to.size();
  to.reserve(start + plaintext.size() + kMaxTagSize);
  to.resize(start + plaintext.size());

  Piece piece = payload.piece();
  piece.output = Memory::host(to.data() + start);
  runPiece(backend_, {SealedPayload::cipher(), Direction::Encrypt}, piece);
  append(to, piece.tag);
}

bool open(Backend& backend, const SealedPayload& payload, Memory plaintext) {
  Piece piece = payload.piece();
  piece.output = plaintext;
  runPiece(backend, {SealedPayload::cipher(), Direction::Decrypt}, piece);
  return piece.authentic;
}

}  // namespace pxc::frames
