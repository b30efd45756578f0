// The few primitives that run on the host whatever the backend, implemented by OpenSSL.
#pragma once

#include <array>

#include "base/bytes.h"

namespace pxc {

using Digest = std::array<uint8_t, 32>;

Digest sha256(ByteView bytes);
Digest hmacSha256(ByteView key, ByteView text);
void hkdfSha256(ByteView secret, ByteView salt, ByteView info, MutableBytes key);
// Fails if it would need more than `maxMemory` bytes.
void scrypt(ByteView passphrase, ByteView salt, uint32_t logN, uint32_t r, uint32_t p, uint64_t maxMemory,
            MutableBytes key);
// XORs the keystream into the text. The IV has 16 bytes.
void chaCha20(ByteView key, ByteView iv, MutableBytes text);
void fillRandom(MutableBytes bytes);
// Reads straight from getrandom, so that no generator in this process has seen the bytes.
void fillFromKernel(MutableBytes bytes);
// Throws unless the result of an OpenSSL call is 1, which means success.
void checkOpenSsl(int result, const char* action);

}  // namespace pxc
