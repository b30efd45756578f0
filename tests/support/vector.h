// One message with its right answer, from a file or from OpenSSL.
#pragma once

#include "tests/support/devices.h"

namespace pxc::test {

struct Vector {
  std::string cipher;
  Bytes secret;
  Bytes iv;
  Bytes aad;
  Bytes plaintext;
  Bytes ciphertext;
  Bytes tag;
  bool forged = false;

  // Makes a random vector with OpenSSL's answer. A size that the cipher cannot take unpadded is rounded up to
  // whole blocks.
  static Vector make(const Cipher& cipher, size_t size, uint64_t seed);
  // Asks OpenSSL again, after an input has been changed.
  void answer();

  KeyHandle key() const { return importKey(engine(), cipher.c_str(), secret); }
  pxc_message message(const KeyHandle& key, pxc_memory input, pxc_memory output, Bytes& tagBytes) const {
    return {sizeof(pxc_message), key.get(),       iv.data(),       iv.size(), aad.data(),
            aad.size(),          tagBytes.data(), tagBytes.size(), input,     output};
  }
  StreamHandle begin(pxc_direction direction, uint64_t flags = PXC_NO_PADDING) const;
};

// Reads NIST's response format. `mode` is a name such as "gcm" or "chacha20", and a "Mode" field in the file
// changes it.
std::vector<Vector> readVectors(const std::filesystem::path& path, std::string mode);

// Calls `action` with the start and size of pieces of every kind: empty, within a block, and long.
void inPieces(size_t size, uint32_t seed, const std::function<void(size_t, size_t)>& action);

// Runs the input through a stream whose cipher holds back up to `unit` bytes. Each piece is processed in
// place.
Bytes throughStream(const StreamHandle& stream, ByteView input, size_t unit = 16);

constexpr pxc_call_options kUnpadded = {sizeof kUnpadded, nullptr, PXC_NO_PADDING};

// Checks the vector on host memory, in both directions if the backend has both.
void checkOnHost(const Vector& vector);
// Checks the vector on device memory at these offsets, in both directions. The bytes around the output must
// not change.
void checkOnDevice(const Vector& vector, size_t inputOffset = 0, size_t outputOffset = 0);
// Checks the vectors with one call for each direction, in place in one buffer.
void checkAsBatch(std::span<const Vector> vectors);

}  // namespace pxc::test
