#include "vault/daemon/self_test.h"

#include <algorithm>

#include "vault/algorithms/ec.h"
#include "vault/algorithms/padding.h"
#include "vault/engine/software/loaded_key.h"
#include "vault/store/seal.h"

namespace pxc::vault {
namespace {

struct Trial {
  pxc_vault_key_type type;
  uint32_t materialSize;
  VaultOperation operation;
  uint32_t itemSize;
};

constexpr auto kTrials = std::to_array<Trial>({
    {PXC_VAULT_P256, kChunkSize, VaultOperation::EcdsaSign, 2 * kChunkSize},
    {PXC_VAULT_P256, kChunkSize, VaultOperation::Derive, 2 * kChunkSize},
    {PXC_VAULT_P384, kP384Size, VaultOperation::EcdsaSign, 2 * kP384Size},
    {PXC_VAULT_P384, kP384Size, VaultOperation::Derive, 2 * kP384Size},
    {PXC_VAULT_ED25519, 2 * kChunkSize, VaultOperation::Ed25519Sign, 96},
    {PXC_VAULT_X25519, kChunkSize, VaultOperation::Derive, kChunkSize},
    {PXC_VAULT_HMAC_SHA256, 32, VaultOperation::HmacSha256, 96},
    {PXC_VAULT_AES, 32, VaultOperation::AesCbcDecrypt, 96},
    {PXC_VAULT_AES, 32, VaultOperation::AesGcmEncrypt, 96},
    {PXC_VAULT_AES, 32, VaultOperation::AesKeyWrap, 96},
});

bool isEcdsaSignature(EVP_PKEY* key, ByteView digest, ByteView raw) {
  std::array<uint8_t, kMaxEcdsaDerSize> der{};
  const size_t size = encodeEcdsaDer(raw, der);
  const OpenSslKeyContext context = contextFor(key);
  return EVP_PKEY_verify_init(context.get()) == 1 &&
         EVP_PKEY_verify(context.get(), der.data(), size, digest.data(), digest.size()) == 1;
}

bool passes(VaultEngine& engine, const Trial& trial) {
  const KeyBinding binding{keyType(trial.type).kind, keyType(trial.type).uses, trial.materialSize};
  Bytes material(trial.materialSize);
  // The key's own public point serves as the peer's, and as the digest or the message.
  Bytes input(kMaxPublicPointSize);
  algorithmOf(trial.type).generateInEngine(material, input);
  input.resize(trial.itemSize);

  KeyItem key{{binding}};
  std::ranges::copy(material, key.key.material);
  const SealJob runOnKey = sealJobOn(engine, 0);
  if (runOnKey(VaultOperation::Wrap, key) != ItemStatus::Done ||
      runOnKey(VaultOperation::Load, key) != ItemStatus::Done)
    return false;

  VaultSlot& slot = engine.slot(0);
  slot.items[0] = {kSealIndex, 0, trial.itemSize, ItemStatus::Pending};
  std::ranges::copy(input, slot.data);
  engine.run(0, trial.operation, 1);
  if (slot.items[0].status != ItemStatus::Done) return false;
  const ByteView output(slot.data, trial.itemSize);
  if (trial.operation == VaultOperation::EcdsaSign)
    return isEcdsaSignature(findEcCurve(binding.kind)->keyFromPoint(input).get(),
                            ByteView(input).first(trial.materialSize), output);
  return LoadedKey(binding, material).apply(trial.operation, input) == ItemStatus::Done &&
         std::ranges::equal(output, input);
}

}  // namespace

void selfTest(VaultEngine& engine) {
  for (const Trial& trial : kTrials) {
    if (passes(engine, trial)) continue;
    fail(PXC_ERROR_DEVICE,
         "the {} engine failed its self-test with a key of the type {}, so {} or the compiler of its kernel "
         "is faulty",
         engine.name(), keyType(trial.type).name, engine.device());
  }
}

}  // namespace pxc::vault
