// Jobs for the vault's engine under test.
#pragma once

#include <pixelcrypt/vault.h>

#include "tests/support/devices.h"
#include "vault/algorithms/openssl.h"
#include "vault/engine/engine.h"

namespace pxc::test {

const Bytes& vaultMasterKey();
const Bytes& vaultPageKey();
VaultEngine& vaultEngine();
// Skips the suite if there is no device.
std::unique_ptr<VaultEngine> startOnGpu(std::chrono::seconds watchdogTimeout, ByteView nextMaster = {});
// Starts an engine of the kind under test. A GPU can run only one at a time.
std::unique_ptr<VaultEngine> startVaultEngine(ByteView nextMaster = {});
bool isEmulated();
bool isOnGpu();
// How much to try on the GPU, with OpenSSL, and in the emulator, which is slow.
inline size_t byEngine(size_t gpu, size_t software, size_t emulated) {
  return isOnGpu() ? gpu : isEmulated() ? emulated : software;
}

struct Work {
  uint32_t key;
  Bytes bytes;
  ItemStatus status = ItemStatus::Pending;
};

// Runs the items in as many concurrent jobs as they need. It also checks that the bytes between the items are
// unchanged.
std::vector<Work> runAll(VaultOperation operation, std::vector<Work> works,
                         VaultEngine& engine = vaultEngine());
inline Work runOne(VaultOperation operation, uint32_t key, ByteView bytes,
                   VaultEngine& engine = vaultEngine()) {
  return runAll(operation, {{key, {bytes.begin(), bytes.end()}}}, engine)[0];
}
ItemStatus runOnKey(VaultOperation operation, KeyItem& item, uint32_t index = 0,
                    VaultEngine& engine = vaultEngine());

// Wraps the key with OpenSSL, and returns the index at which the engine has loaded it.
uint32_t loadClearKey(const KeyBinding& binding, ByteView material, VaultEngine& engine = vaultEngine());
uint32_t loadClearKey(EVP_PKEY* key, VaultEngine& engine = vaultEngine());

// Returns the binding that the vault gives a new key with that much material.
KeyBinding bindingOf(pxc_vault_key_type type, size_t size);
// Returns room for a result, and then the message.
Bytes behindRoom(size_t room, ByteView message);
Bytes gcmItem(ByteView nonce, ByteView associated, ByteView text, ByteView tag = {});

// Builds the item of an RsaDecryptPkcs1, for a key with that much material.
Bytes pkcs1Item(ByteView ciphertext, uint32_t materialSize);

vault::BigNumber numberFrom(ByteView bigEndian);
Bytes bigEndianOf(const BIGNUM* number, size_t size);
// The x and y of that multiple of the generator of P-256 or P-384, by the scalar's size.
Bytes pointOf(ByteView scalar);
// The signature is r and s, and is checked against the digest.
bool verifiesEcdsa(EVP_PKEY* key, ByteView digest, ByteView signature);

}  // namespace pxc::test
