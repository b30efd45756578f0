#include "api/handles.h"
#include "api/key_files.h"
#include "engine/self_test.h"

using namespace pxc;
using namespace pxc::api;

namespace {

constexpr size_t kDerivedParentSize = 32;

std::unique_ptr<pxc_key> keyOn(const EnginePtr& engine, const Cipher* cipher, std::unique_ptr<Key> key) {
  return std::make_unique<pxc_key>(pxc_key{std::make_shared<OnEngine<Key>>(engine, std::move(key)), cipher});
}

std::unique_ptr<pxc_key> importedKey(const EnginePtr& owner, const Cipher* cipher, ByteView secret) {
  if (cipher != nullptr) cipher->checkKey(secret);
  if (secret.empty() || secret.size() > kMaxKeySize)
    fail(PXC_ERROR_KEY_SIZE, "a key has 1 to {} bytes, not {}", kMaxKeySize, secret.size());
  const Lock lock(owner->mutex);
  return keyOn(owner, cipher, owner->backend->importKey({cipher, secret.size()}, secret));
}

}  // namespace

const Cipher* api::cipherOn(Engine& engine, const char* name) {
  if (name == nullptr) return nullptr;
  const Cipher& cipher = cipherNamed(name);
  if (!engine.backend->supports(cipher, Direction::Encrypt) &&
      !engine.backend->supports(cipher, Direction::Decrypt)) {
    fail(PXC_ERROR_UNSUPPORTED, "the {} backend lacks {} in its {} variant", engine.backend->device().backend,
         cipher.name, engine.backend->device().variant);
  }
  const Lock lock(engine.mutex);
  if (!engine.tested.contains(&cipher)) selfTest(*engine.backend, cipher);
  engine.tested.insert(&cipher);
  return &cipher;
}

const Cipher& pxc_key::cipherToRun() const {
  if (cipher == nullptr) fail(PXC_ERROR_ARGUMENT, "the key has no cipher; derive one from it");
  return *cipher;
}

const Key& pxc_key::parent() const {
  if (cipher != nullptr)
    fail(PXC_ERROR_ARGUMENT, "the key is for {} alone; import it with no cipher", cipher->name);
  return key();
}

pxc_status pxc_key_import(pxc_engine* engine, const char* cipher, const void* secret, size_t size,
                          pxc_key** key) {
  return creating(key, [&] {
    const EnginePtr& owner = required(engine, "the engine").engine;
    const Cipher* chosen = cipherOn(*owner, cipher);
    return importedKey(owner, chosen, requiredBytes(secret, size, "the secret"));
  });
}

pxc_status pxc_key_load(pxc_engine* engine, const char* cipher, const char* path, const void* id,
                        size_t id_size, pxc_key** key) {
  return creating(key, [&] {
    const EnginePtr& owner = required(engine, "the engine").engine;
    const Cipher* chosen = cipherOn(*owner, cipher);
    const ByteView wanted = requiredBytes(id, id_size, "the key id");
    const KeyFile file = keyFileAt(path);
    for (const NamedKey& named : file.keys()) {
      if (wanted.empty() || std::ranges::equal(named.id, wanted))
        return importedKey(owner, chosen, named.secret);
    }
    fail(PXC_ERROR_WRONG_KEY, "the key file has no key with that id");
  });
}

pxc_status pxc_key_derive(const pxc_key* parent, const char* cipher, const void* salt, size_t salt_size,
                          const void* info, size_t info_size, pxc_key** key) {
  return creating(key, [&] {
    const EnginePtr& owner = required(parent, "the parent").engine();
    const Cipher* chosen = cipherOn(*owner, cipher);
    const KeyType type{chosen, chosen != nullptr ? chosen->keySize : kDerivedParentSize};
    if (info_size > kMaxInfoSize) fail(PXC_ERROR_LIMIT, "info is limited to {} bytes", kMaxInfoSize);
    const Lock lock(owner->mutex);
    return keyOn(owner, chosen,
                 owner->backend->deriveKey(type, parent->parent(), requiredBytes(salt, salt_size, "the salt"),
                                           requiredBytes(info, info_size, "the info")));
  });
}

void pxc_key_destroy(pxc_key* key) { delete key; }
