// The geometry of the payload: a nonce, and then chunks of ChaCha20-Poly1305, each followed by its tag. Only
// the last chunk may be short, and it is empty only if the whole plaintext is.
#pragma once

#include <algorithm>
#include <array>

#include "base/bytes.h"

namespace pxc::age {

// The payload key is HKDF-SHA-256 of the file key, with the payload's nonce as the salt, and this info.
constexpr std::string_view kPayloadInfo = "payload";
using PayloadNonce = std::array<uint8_t, 16>;

// The size of the payload key, the MAC's key and each wrap key.
constexpr size_t kDerivedKeySize = 32;
constexpr size_t kChunkSize = 64 * kKiB;
constexpr size_t kChunkTagSize = 16;
// Chunk n starts n times this far after the payload's nonce.
constexpr size_t kSealedChunkSize = kChunkSize + kChunkTagSize;

using ChunkNonce = std::array<uint8_t, 12>;

constexpr ChunkNonce chunkNonce(uint64_t chunk, bool isLast) {
  ChunkNonce nonce{};
  nonce[11] = isLast ? 1 : 0;
  for (size_t at = 10; chunk != 0; chunk >>= 8) nonce[at--] = static_cast<uint8_t>(chunk);
  return nonce;
}

constexpr uint64_t chunkCount(uint64_t plaintextSize) {
  return std::max<uint64_t>(divideUp(plaintextSize, kChunkSize), 1);
}

// The size of all the chunks, with their tags.
constexpr uint64_t sealedSize(uint64_t plaintextSize) {
  return plaintextSize + chunkCount(plaintextSize) * kChunkTagSize;
}

// Returns nullopt if no plaintext seals to that size. Only the last chunk's tag can confirm the answer.
constexpr std::optional<uint64_t> plaintextSize(uint64_t sealed) {
  const uint64_t tags = divideUp(sealed, kSealedChunkSize) * kChunkTagSize;
  if (sealed < tags || sealedSize(sealed - tags) != sealed) return std::nullopt;
  return sealed - tags;
}

}  // namespace pxc::age
