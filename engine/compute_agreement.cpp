#include "engine/compute_agreement.h"

#include <cstring>

#include "engine/runner.h"

namespace pxc {
namespace {

constexpr PublicKey kBasePoint = {9};
constexpr size_t kHashBlockSize = 64;

// The length counts HMAC's block of key, which comes first.
Bytes paddedForHmac(ByteView message) {
  Bytes padded(message.begin(), message.end());
  padded.push_back(0x80);
  padded.resize(roundUp(padded.size() + 8, kHashBlockSize) - 8);
  appendBigEndian(padded, 8 * (kHashBlockSize + message.size()), 8);
  return padded;
}

}  // namespace

std::unique_ptr<Key> ComputeAgreement::blankKey() {
  return backend_.importKey({nullptr, kX25519Size}, PublicKey{});
}

Digest ComputeAgreement::readBack(const Key& key) {
  Digest bytes{};
  copyMemory(backend_, Memory::host(bytes.data()), keyMemory(key), bytes.size());
  return bytes;
}

PublicKey ComputeAgreement::publicKeyOf(const Key& privateKey) {
  return readBack(*agree(privateKey, kBasePoint));
}

std::unique_ptr<Key> ComputeAgreement::agree(const Key& privateKey, const PublicKey& peer) {
  std::unique_ptr<Key> shared = blankKey();
  kernel::CurveRequest request{.privateKey = slotOf(&privateKey), .result = slotOf(shared.get())};
  std::memcpy(request.point, peer.data(), peer.size());
  if (!multiply(request)) failLowOrder();
  return shared;
}

Digest ComputeAgreement::hmac(const Key& key, ByteView message) {
  const std::unique_ptr<Key> state = blankKey();
  const Bytes padded = paddedForHmac(message);
  kernel::MacRequest request{.key = slotOf(&key), .state = slotOf(state.get())};
  for (size_t at = 0; at < padded.size(); at += sizeof request.words) {
    const size_t size = std::min(padded.size() - at, sizeof request.words);
    std::memcpy(request.words, &padded[at], size);
    request.blockCount = static_cast<uint32_t>(size / kHashBlockSize);
    request.flags =
        (at == 0 ? kernel::kFirstPiece : 0) | (at + size == padded.size() ? kernel::kLastPiece : 0);
    hash(request);
  }
  return readBack(*state);
}

}  // namespace pxc
