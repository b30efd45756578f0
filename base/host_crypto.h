// The little cryptography that runs on the host whatever the backend. Its algorithms are OpenSSL's.
#pragma once

#include <array>

#include "base/bytes.h"

namespace pxc {

using Digest = std::array<uint8_t, 32>;

Digest sha256(ByteView bytes);
Digest hmacSha256(ByteView key, ByteView text);
void hkdfSha256(ByteView secret, ByteView salt, ByteView info, MutableBytes key);
// XORs the keystream into the text. The IV has 16 bytes.
void chaCha20(ByteView key, ByteView iv, MutableBytes text);
void fillRandom(MutableBytes bytes);
// Straight from the kernel, so that no generator in this process has seen them.
void fillFromKernel(MutableBytes bytes);
// Throws unless an OpenSSL call gave its value for success.
void checkOpenSsl(int result, const char* action);

}  // namespace pxc
