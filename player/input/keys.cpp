#include "player/input/keys.h"

#include <algorithm>

#include "age/key_lines.h"
#include "frames/recipients.h"
#include "frames/stream_keys.h"

namespace pxc::player {
namespace {

// Tries the key with the preamble's id first, and then the file's other keys.
std::unique_ptr<Key> baseKeyFrom(const KeyFile& file, api::Engine& engine,
                                 const media::SealedReader& reader) {
  const frames::Preamble& preamble = reader.preamble();
  Backend& backend = *engine.backend;
  std::vector<NamedKey> keys = file.keys();
  const auto hasId = [&](const NamedKey& key) { return key.id == preamble.keyName; };
  std::stable_partition(keys.begin(), keys.end(), hasId);
  for (const NamedKey& key : keys) {
    try {
      return frames::baseKeyOf(backend, *backend.importKey({nullptr, key.secret.size()}, key.secret),
                               preamble);
    } catch (const Error& error) {
      const bool nothingToAdd =
          reader.recipients().empty() && (preamble.keyName.empty() || hasId(keys.front()));
      if (error.status() != PXC_ERROR_WRONG_KEY || (&key == &keys.back() && nothingToAdd)) throw;
    }
  }
  if (frames::isForRecipientsOnly(preamble)) {
    fail(PXC_ERROR_WRONG_KEY,
         "wrong key: the file is sealed to recipients, and no key file opens it; give an age identity");
  }
  const char* otherWay = reader.recipients().empty() ? "" : "; a recipient's age identity opens it too";
  if (preamble.keyName.empty() || hasId(keys.front()))
    fail(PXC_ERROR_WRONG_KEY, "wrong key: the file was sealed with a different key{}", otherWay);
  fail(PXC_ERROR_WRONG_KEY, "wrong key: this needs the key with id {}, which the key file lacks{}",
       toHex(preamble.keyName), otherWay);
}

template <typename MakeIdentities>
std::unique_ptr<Key> unwrapBaseKey(api::Engine& engine, const media::SealedReader& reader,
                                   MakeIdentities make) {
  if (reader.recipients().empty()) {
    if (frames::isForRecipientsOnly(reader.preamble()))
      fail(PXC_ERROR_AUTHENTICATION, "the age file that lists the recipients is damaged or missing");
    fail(PXC_ERROR_WRONG_KEY,
         "wrong key: this is an age identity, and the file has no recipients; it needs the key file that "
         "sealed it");
  }
  const frames::WrappedBaseKey wrapped(reader.recipients());
  api::cipherOn(engine, age::payloadCipher().name);
  const std::vector<age::EngineIdentity> identities = make();
  return wrapped.unwrap(*engine.backend, identities, reader.preamble());
}

std::unique_ptr<Key> baseKeyFrom(age::IdentityFile& file, api::Engine& engine,
                                 const media::SealedReader& reader) {
  // The temporary wipes the host's copy as soon as the device has the identities.
  return unwrapBaseKey(engine, reader, [&] {
    return age::importIdentities(*engine.backend, age::IdentityFile(std::move(file)));
  });
}

std::unique_ptr<Key> baseKeyFrom(const std::shared_ptr<const age::HeldIdentity>& holder, api::Engine& engine,
                                 const media::SealedReader& reader) {
  return unwrapBaseKey(engine, reader, [&] { return age::identitiesOf(holder); });
}

}  // namespace

UserKeys UserKeys::parse(ByteView contents) {
  try {
    return KeyFile::parse(contents);
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_WRONG_KEY) throw;
    if (age::encryptedIdentityFile(contents))
      fail(error.status(), "it is an age file, or an identity under a passphrase; decrypt it first");
    if (!age::hasAgeKey(contents)) throw;
  }
  return UserKeys(age::IdentityFile(contents));
}

api::OnEngine<Key> UserKeys::open(pxc_engine* engine, const media::SealedReader& reader) && {
  auto wiped = std::move(file_);
  const api::Lock lock(engine->engine->mutex);
  return {engine->engine,
          std::visit([&](auto& file) { return baseKeyFrom(file, *engine->engine, reader); }, wiped)};
}

KeyFile UserKeys::forCommonEncryption() && {
  auto* file = std::get_if<KeyFile>(&file_);
  if (file == nullptr) {
    fail(PXC_ERROR_WRONG_KEY,
         "wrong key: this is an age identity, and a video with Common Encryption needs a key file");
  }
  return std::move(*file);
}

}  // namespace pxc::player
