#include "api/identities.h"

#include <fcntl.h>

#include "base/key_file/secret_file.h"
#include "engine/runner.h"
#include "vault/client/identity.h"

using namespace pxc;
using namespace pxc::api;

namespace {

// `make` runs under the engine's lock, once the engine is known to have what age needs.
template <typename Make>
std::unique_ptr<pxc_identity> identityOn(pxc_engine* engine, bool isGenerated, Make make) {
  const EnginePtr& owner = required(engine, "the engine").engine;
  const Lock lock(owner->mutex);
  checkSupportsAge(*owner);
  return std::make_unique<pxc_identity>(owner, make(*owner->backend), isGenerated);
}

std::unique_ptr<pxc_identity> importedIdentity(pxc_engine* engine, ByteView text) {
  if (age::encryptedIdentityFile(text)) {
    fail(PXC_ERROR_WRONG_KEY,
         "the identity file is under a passphrase; have the decrypt command write it to a pipe, and load "
         "that");
  }
  const age::IdentityFile file(text);
  return identityOn(engine, false, [&](Backend& backend) { return age::importIdentities(backend, file); });
}

std::unique_ptr<pxc_identity> heldIdentity(pxc_engine* engine,
                                           const std::shared_ptr<const age::HeldIdentity>& holder) {
  return identityOn(engine, false, [&](Backend& /*backend*/) { return age::identitiesOf(holder); });
}

Secret secretsOf(const pxc_identity& identity) {
  Secret secrets(identity.keys().size() * age::kCurveKeySize);
  const Lock lock(identity.engine()->mutex);
  Backend& backend = *identity.engine()->backend;
  const std::unique_ptr<KeyAgreement> agreement = backend.createKeyAgreement();
  uint8_t* next = secrets.bytes().data();
  for (const age::EngineIdentity& each : identity.keys()) {
    // These are copied by hand, because memcpy would leave them in vector registers.
    const Memory key = agreement->keyMemory(*each.privateKey);
    if (key.kind == MemoryKind::Host) {
      copySecret(next, {key.pointer(), age::kCurveKeySize});
    } else {
      const Staging staging = backend.staging();
      backend.copy(staging.device, key, age::kCurveKeySize);
      copySecret(next, staging.host.first(age::kCurveKeySize));
      wipe(staging.host.first(age::kCurveKeySize));
    }
    next += age::kCurveKeySize;
  }
  return secrets;
}

}  // namespace

void pxc::api::checkSupportsAge(Engine& engine) {
  engine.backend->createKeyAgreement();
  cipherOn(engine, age::payloadCipher().name);
}

pxc_identity::pxc_identity(EnginePtr engine, std::vector<age::EngineIdentity> identities, bool generated)
    : held(std::move(engine), std::make_unique<std::vector<age::EngineIdentity>>(std::move(identities))),
      isGenerated(generated) {
  for (const age::EngineIdentity& identity : keys()) recipients.push_back(age::textOf(identity.recipient));
}

pxc_status pxc_identity_load(pxc_engine* engine, const char* path, pxc_identity** identity) {
  return creating(identity, [&] {
    if (vault::namesVaultKey(&required(path, "the identity file's path")))
      return heldIdentity(engine, vault::findIdentity(path));
    // The message leaves the path out, since a caller may have passed the key itself.
    File file = File::open(path, O_RDONLY, "the identity file");
    return importedIdentity(engine, readSecret(file, age::kMaxIdentityFileSize).view());
  });
}

pxc_status pxc_identity_import(pxc_engine* engine, const void* text, size_t size, pxc_identity** identity) {
  return creating(identity, [&] { return importedIdentity(engine, requiredBytes(text, size, "the text")); });
}

pxc_status pxc_identity_generate(pxc_engine* engine, pxc_identity** identity) {
  return creating(identity, [&] {
    return identityOn(engine, true, [](Backend& backend) {
      std::vector<age::EngineIdentity> identities;
      identities.push_back(age::identityOf(backend, age::generateKey(backend, age::kCurveKeySize)));
      return identities;
    });
  });
}

pxc_status pxc_identity_copy(const pxc_identity* identity, pxc_engine* engine, pxc_identity** copy) {
  return creating(copy, [&] {
    if (required(identity, "the identity").isGenerated)
      fail(PXC_ERROR_DENIED, "a generated identity never leaves the device that made it");
    if (const auto& holder = identity->keys().front().holder) return heldIdentity(engine, holder);
    const Secret secrets = secretsOf(*identity);
    return identityOn(engine, false, [&](Backend& backend) {
      std::vector<age::EngineIdentity> identities;
      for (const age::EngineIdentity& each : identity->keys()) {
        const ByteView secret =
            secrets.view().subspan(identities.size() * age::kCurveKeySize, age::kCurveKeySize);
        identities.push_back({backend.importKey({nullptr, secret.size()}, secret), each.recipient});
      }
      return identities;
    });
  });
}

const char* pxc_identity_recipient(const pxc_identity* identity, size_t index) {
  return identity != nullptr && index < identity->recipients.size() ? identity->recipients[index].c_str()
                                                                    : nullptr;
}

void pxc_identity_destroy(pxc_identity* identity) { delete identity; }
