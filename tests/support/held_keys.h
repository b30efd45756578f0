// Keys of the backend under test, and their bytes, which only a test may read back.
#pragma once

#include "api/handles.h"
#include "frames/hpke.h"
#include "tests/support/devices.h"

namespace pxc::test {

struct HeldKeys {
  Backend& backend = *engine()->engine->backend;
  std::unique_ptr<KeyAgreement> agreement = backend.createKeyAgreement();

  std::unique_ptr<Key> keyOf(ByteView bytes) const {
    return backend.importKey({nullptr, bytes.size()}, bytes);
  }

  Bytes bytesOfKey(const Key& key, size_t size = kX25519Size) const {
    if (backend.memoryKind() == MemoryKind::Host) {
      const uint8_t* bytes = agreement->keyMemory(key).pointer();
      return {bytes, bytes + size};
    }
    const Staging staging = backend.staging();
    backend.copy(staging.device, agreement->keyMemory(key), size);
    return {staging.host.data(), staging.host.data() + size};
  }
};

inline PublicKey pointOf(ByteView bytes) {
  PublicKey point{};
  REQUIRE(bytes.size() == point.size());
  std::ranges::copy(bytes, point.begin());
  return point;
}

// Each point of order 1, 2, 4 or 8 on the curve or its twist, in each form below 2^256.
inline std::vector<PublicKey> lowOrderPoints() {
  std::vector<PublicKey> points;
  for (const char* text : {"0000000000000000000000000000000000000000000000000000000000000000",
                           "0100000000000000000000000000000000000000000000000000000000000000",
                           "e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800",
                           "5f9c95bca3508c24b1d0b1559c83ef5b04445cc4581c8e86d8224eddd09f1157",
                           "ecffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
                           "edffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
                           "eeffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f"}) {
    points.insert(points.end(), 2, pointOf(hex(text)));
    points.back().back() |= 0x80;
  }
  return points;
}

}  // namespace pxc::test
