// A key of the vault, as it lies in the store, on the host and in device memory. docs/vault-format.md has the
// bytes, so no value here may change. Kernels include this.
#pragma once

#include <cstdint>

namespace pxc {

enum class KeyKind : uint32_t {
  Aes = 1,
  Rsa = 2,
  P256 = 3,
  Seal = 4,  // has no material, and only authenticates its binding
  P384 = 5,
  Ed25519 = 6,
  X25519 = 7,
  Hmac = 8,
};

// Bits of KeyBinding::uses.
constexpr uint32_t kUseSign = 1;
constexpr uint32_t kUseDecrypt = 2;
constexpr uint32_t kUseEncrypt = 4;
constexpr uint32_t kUseDerive = 8;

constexpr uint32_t kMasterKeySize = 32;
constexpr uint32_t kChunkSize = 32;
constexpr uint32_t kMaxChunks = 8;
constexpr uint32_t kP384Size = 48;
constexpr uint32_t kMaxHmacKeySize = 64;

// One 256-bit chunk, low word first, of each number that goes with one prime. An RSA key's material is the
// shares of p, from the lowest chunk up, and then those of q.
struct RsaShare {
  uint32_t prime[8];
  uint32_t exponent[8];     // d mod (prime - 1)
  uint32_t radixSquare[8];  // 2^(520 * chunks) mod prime
  // q^-1 mod p with p. In q's first share, the SHA-256 of d that implicit rejection needs, or zero if it is
  // not known. Zero in q's other shares.
  uint32_t coefficient[8];
};

constexpr uint32_t kMaxMaterial = sizeof(RsaShare) * 2 * kMaxChunks;

// The associated data, to which the tag binds a key.
struct alignas(16) KeyBinding {
  KeyKind kind;
  uint32_t uses;
  // The material's size in bytes. AES: the key's 16, 24 or 32. P-256 and P-384: the big-endian scalar's 32 or
  // 48. Ed25519: 64, for the private and the public key. X25519: 32. HMAC: from 1 to 64. RSA: 256 for each
  // chunk of the larger prime, which has from 2 to kMaxChunks. A seal: 0.
  uint32_t size;
  uint32_t publicExponent;  // 0 unless it is RSA
  uint8_t label[32];        // a hash of the key's name, or of what is sealed
};

// ChaCha20-Poly1305 (RFC 8439) under the master key, with the binding as its associated data.
struct alignas(16) WrappedKey {
  KeyBinding binding;
  uint8_t nonce[12];
  uint32_t zero;
  uint8_t tag[16];
  uint8_t material[kMaxMaterial];  // zeros past binding.size
};

}  // namespace pxc
