// OpenSSL and libjpeg-turbo, called directly: the baselines, and what every result is checked against.
#pragma once

#include <openssl/evp.h>

#include <string>

#include "frames/jpeg_encoder.h"

namespace pxc::reference {

class Encryptor {
 public:
  Encryptor(const std::string& cipher, ByteView key, ByteView iv, ByteView aad = {},
            size_t sectorSize = 4096);
  // Starts another message under the same key.
  void restart(ByteView iv);
  // ECB and CBC take whole blocks, and XTS whole sectors until the last.
  void update(MutableBytes text);
  // Returns the tag, if the cipher has one.
  Bytes finish();

 private:
  Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context_;
  size_t sectorSize_;
  Bytes sector_;
};

// One endless CBC message, in either direction.
class CbcChain {
 public:
  CbcChain(const char* cipher, ByteView key, bool encrypting);
  // The input must be whole blocks.
  void update(ByteView input, MutableBytes output);

 private:
  Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context_;
};

// ECB or CBC, with PKCS#7 padding.
Bytes encryptPadded(const std::string& cipher, ByteView key, ByteView iv, ByteView plaintext);

// RFC 5869 with SHA-256, for up to 32 bytes.
Bytes hkdf(ByteView secret, ByteView salt, ByteView info, size_t size);

// OpenSSL also works out the secret's public key.
Bytes x25519(ByteView secret, ByteView point);

// Returns the same bytes for the same seed.
Bytes randomBytes(size_t size, uint64_t seed);
void fillRandomly(MutableBytes bytes, uint64_t seed);

struct Rgb {
  Size size;
  Bytes pixels;

  frames::RgbView view() const { return {pixels.data(), size, size_t{3} * size.width}; }
};

Rgb decodeJpeg(ByteView jpeg);
// A real photograph, mirrored again and again to fill that size, and moved left by `shift`.
Rgb photograph(Size size, uint32_t shift = 0);
// The largest difference between two samples, or 256 if the sizes differ.
int largestDifference(ByteView a, ByteView b);

}  // namespace pxc::reference
