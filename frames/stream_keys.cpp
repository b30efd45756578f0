#include "frames/stream_keys.h"

#include "engine/runner.h"

namespace pxc::frames {
namespace {

std::unique_ptr<Key> deriveBaseKey(Backend& backend, const Key& userKey, const Preamble& preamble) {
  return backend.deriveKey({nullptr, kBaseKeySize}, userKey, preamble.salt, viewOf("pixelcrypt 1 base key"));
}

// The key check is the tag of an empty message whose associated data is the preamble's body. Its key is
// used for nothing else, so its IV can be zeros.
Piece runKeyCheck(Backend& backend, const Key& userKey, const Preamble& preamble, Direction direction) {
  const Cipher& cipher = SealedPayload::cipher();
  const auto key =
      backend.deriveKey({&cipher, cipher.keySize}, userKey, preamble.salt, viewOf("pixelcrypt 1 key check"));
  const SealedPayload payload{key.get(), nullptr, {}, preamble.body(), {}, preamble.keyCheck};
  Piece piece = payload.piece();
  runPiece(backend, {cipher, direction}, piece);
  return {.tag = piece.tag, .authentic = piece.authentic};
}

}  // namespace

std::unique_ptr<Key> baseKeyOf(Backend& backend, const Key& userKey, const Preamble& preamble) {
  if (!runKeyCheck(backend, userKey, preamble, Direction::Decrypt).authentic) {
    fail(PXC_ERROR_WRONG_KEY,
         "wrong key: the stream was sealed with a different key, or its preamble is forged");
  }
  return deriveBaseKey(backend, userKey, preamble);
}

StreamKeys::StreamKeys(Backend& backend, const Key& baseKey, const Preamble& preamble)
    : preambleHash_(preamble.hash()) {
  for (uint64_t track = 0; track < preamble.tracks.size(); ++track)
    tracks_.emplace_back(backend, baseKey, track);
}

StreamKeys StreamKeys::create(Backend& backend, const Key& userKey, Preamble& preamble) {
  fillRandom(preamble.salt);
  preamble.keyCheck = runKeyCheck(backend, userKey, preamble, Direction::Encrypt).tag;
  return {backend, *deriveBaseKey(backend, userKey, preamble), preamble};
}

StreamKeys StreamKeys::verify(Backend& backend, const Key& userKey, const Preamble& preamble) {
  return {backend, *baseKeyOf(backend, userKey, preamble), preamble};
}

Bytes StreamKeys::metadata(uint32_t track, ByteView header) const {
  Bytes bytes(preambleHash_.begin(), preambleHash_.end());
  appendBigEndian(bytes, track, 1);
  append(bytes, header);
  return bytes;
}

}  // namespace pxc::frames
