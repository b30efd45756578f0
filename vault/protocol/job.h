// The jobs that the vault gives to an engine. Kernels include this.
#pragma once

#include "vault/protocol/key.h"
#include "vault/protocol/page.h"

namespace pxc {

// Each operation works in place on an item's bytes.
enum class VaultOperation : uint32_t {
  // The item is an IV followed by whole blocks. The IV is not changed.
  AesCbcEncrypt = 1,
  AesCbcDecrypt = 2,
  // The item is a big-endian number below the modulus, left-padded to binding.size / 4 bytes, and is raised
  // to the private exponent. The two operations differ only in the use that the key must have.
  RsaSign = 3,
  RsaDecrypt = 4,
  // The item has twice the size of the key's scalar, and its first half is the digest as a big-endian number.
  // It becomes r and s, big-endian.
  EcdsaSign = 5,
  // A KeyItem with a binding and clear material gets its nonce, ciphertext and tag.
  Wrap = 6,
  // A KeyItem with a binding for any kind of key but RSA becomes a new wrapped key.
  Generate = 7,
  // A KeyItem's tag is checked, and its key takes the item's index. Nothing may be using that index.
  Load = 8,
  // A PageItem with a binding and clear text gets its seal and ciphertext. The item's key is not used.
  SealPage = 9,
  // A PageItem's tag is checked, and its text becomes clear.
  OpenPage = 10,
  // As RsaDecrypt, with a Pkcs1Trailer behind the number. The number becomes its RSAES-PKCS1-v1_5 message,
  // padded in front with zeros. If the padding is wrong, that is implicit rejection's synthetic message.
  RsaDecryptPkcs1 = 11,
  // A KeyItem's tag is checked, and its key is wrapped under the next master key, with the same nonce.
  Rewrap = 12,
  // The item is room for the signature, and then the message.
  Ed25519Sign = 13,
  // The item is a peer's public key: x and y, big-endian, or X25519's 32 bytes. The shared secret replaces x,
  // or those bytes.
  Derive = 14,
  // The item is room for the MAC, and then the message.
  HmacSha256 = 15,
  // The item is a GcmHeader, the associated data padded to whole blocks, and the text.
  AesGcmEncrypt = 16,
  AesGcmDecrypt = 17,
  // The wrapping function W of NIST's SP 800-38F, and its inverse, on whole semiblocks. Two of them are one
  // block of AES, as in KWP. The first is the integrity check value, which the caller sets or checks.
  AesKeyWrap = 18,
  AesKeyUnwrap = 19,
  // The stanza of a FileKeyItem becomes one with the same file key for the next recipient.
  RewrapFileKey = 20,
};

constexpr uint32_t kEd25519SignatureSize = 64;
constexpr uint32_t kHmacSize = 32;
constexpr uint32_t kSemiblockSize = 8;
constexpr uint32_t kMaxKeyWrapItemSize = 4096 + kSemiblockSize;
constexpr uint32_t kMaxPublicPointSize = 2 * kP384Size;
constexpr uint32_t kMinPkcs1Padding = 11;

struct alignas(16) Pkcs1Trailer {
  uint32_t size;  // the modulus's size in bytes, which the engine replaces with the message's
  uint32_t zeros[3];
};

struct alignas(16) GcmHeader {
  uint8_t nonce[12];
  uint32_t associatedSize;
  uint8_t tag[16];
};

// The share and the body are those of age's X25519 stanza.
struct alignas(16) FileKeyItem {
  uint8_t share[32];
  uint8_t body[32];
  uint8_t nextRecipient[32];
  uint8_t recipient[32];  // the public half of the item's key
};

struct alignas(16) KeyItem {
  WrappedKey key;
  // A generated key's public half: x and y, big-endian, or the 32 bytes of Ed25519 and X25519.
  uint8_t publicPoint[kMaxPublicPointSize];
};

enum class ItemStatus : uint32_t {
  Pending = 0,
  Done = 1,
  Malformed = 2,    // a bad index, offset or size, or a binding that no key can have
  WrongKey = 3,     // the key has another kind or use
  Forged = 4,       // the key's or the page's tag is wrong
  Faulty = 5,       // the result failed its check, and was withheld
  BadPoint = 6,     // the peer's public key is not on the curve, or has a low order
  Inauthentic = 7,  // the tag of the caller's ciphertext is wrong
};

// An item that fails has none of its bytes changed.
struct alignas(16) VaultItem {
  uint32_t key;     // an index below kKeyIndices
  uint32_t offset;  // into its slot's data, and a multiple of 16
  uint32_t size;
  ItemStatus status;
};

constexpr uint32_t kKeyIndices = 8192;
constexpr uint32_t kSlotItems = 1024;
constexpr uint32_t kSlotDataSize = 640 * 1024;

struct VaultSlot {
  VaultItem items[kSlotItems];
  alignas(128) uint8_t data[kSlotDataSize];
};

}  // namespace pxc
