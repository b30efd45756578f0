// Wrapped keys: ChaCha20-Poly1305 under the master key. Clear material is only ever in registers.
#pragma once

#include "vault/engine/cuda/secrets.cuh"
#include "vault/protocol/key.h"

namespace pxc::cuda::vault {

#include "engine/kernels/poly1305_field.inc"

constexpr uint kMaterialBlock = sizeof(ChaChaState);

// A KeyBinding without its label.
struct KeyShape {
  KeyKind kind;
  uint uses;
  uint size;
  uint publicExponent;

  static PXC_DEVICE_FN KeyShape of(const WrappedKey& key) {
    const uvec4 fields = load(&key.binding);
    return {static_cast<KeyKind>(fields.x), fields.y, fields.z, fields.w};
  }
};

// The caller must have checked the size.
PXC_DEVICE_FN uvec4 tagOf(const Secrets& secrets, const WrappedKey& key, uvec4 nonce, uint size) {
  const ChaChaState polyKey = secrets.masterBlock(nonce, 0);
  const Residue multiplier = multiplierOf(polyKey);
  Residue hash = residueOf(uvec4(0), 0);
  const auto absorb = [&](uvec4 block) {
    hash = residueProduct(residueSum(hash, residueOf(block, 1)), multiplier);
  };
  PXC_ROLLED
  for (uint at = 0; at < sizeof(KeyBinding); at += 16)
    absorb(load(reinterpret_cast<const uint8_t*>(&key.binding) + at));
  PXC_ROLLED
  for (uint at = 0; ballot(at < size) != 0; at += 16) {
    const uvec4 block = within(load(key.material + at), at, size);
    if (at < size) absorb(block);
  }
  absorb({sizeof(KeyBinding), 0, size, 0});
  return polyTag(hash, polyKey.b);
}

PXC_DEVICE_FN bool isAuthentic(const Secrets& secrets, const WrappedKey& key, uint size) {
  return areEqual(tagOf(secrets, key, load(key.nonce), size), load(key.tag));
}

// 64 bytes of material.
struct MaterialBlock {
  Words first;
  Words second;
};

PXC_DEVICE_FN MaterialBlock loadBlock(const WrappedKey& key, uint block) {
  const uint8_t* bytes = &key.material[size_t{block} * kMaterialBlock];
  return {loadWords(bytes), loadWords(bytes + 32)};
}

// Encrypts or decrypts. What lies past `size` becomes zero.
PXC_DEVICE_FN MaterialBlock crypted(const Secrets& secrets, uvec4 nonce, const MaterialBlock& text,
                                    uint block, uint size) {
  const ChaChaState stream = secrets.masterBlock(nonce, 1 + block);
  const uint at = block * kMaterialBlock;
  return {wordsOf(within(stream.a ^ blockAt(text.first, 0), at, size),
                  within(stream.b ^ blockAt(text.first, 1), at + 16, size)),
          wordsOf(within(stream.c ^ blockAt(text.second, 0), at + 32, size),
                  within(stream.d ^ blockAt(text.second, 1), at + 48, size))};
}

PXC_DEVICE_FN MaterialBlock unwrapped(const Secrets& secrets, const WrappedKey& key, uint block, uint size) {
  return crypted(secrets, load(key.nonce), loadBlock(key, block), block, size);
}

// The whole warp takes part, and each lane passes the plaintext block that has its own number.
PXC_DEVICE_FN void wrapInto(WrappedKey& key, const Secrets& secrets, uvec4 nonce, const MaterialBlock& clear,
                            uint size) {
  static_assert(kMaxMaterial == 32 * kMaterialBlock);
  nonce.w = 0;
  const MaterialBlock sealed = crypted(secrets, nonce, clear, laneId(), size);
  uint8_t* bytes = &key.material[size_t{laneId()} * kMaterialBlock];
  storeWords(bytes, sealed.first);
  storeWords(bytes + 32, sealed.second);
  syncWarp();
  const uvec4 tag = tagOf(secrets, key, nonce, size);
  if (laneId() != 0) return;
  store(key.nonce, nonce);
  store(key.tag, tag);
}

}  // namespace pxc::cuda::vault
