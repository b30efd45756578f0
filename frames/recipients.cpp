#include "frames/recipients.h"

#include "engine/runner.h"
#include "frames/stream_keys.h"

namespace pxc::frames {
namespace {

// The plaintext is held as a key, so that it is wiped and stays off the host as one.
constexpr size_t kPlaintextSize = kBaseKeySize + sizeof(Digest);
static_assert(kPlaintextSize <= kMaxKeySize);
constexpr age::ChunkNonce kOnlyChunkNonce = age::chunkNonce(0, true);

std::unique_ptr<Key> publicBytesAsKey(Backend& backend, ByteView bytes) {
  return backend.importKey({nullptr, bytes.size()}, bytes);
}

[[noreturn]] void failDamagedRecipients(std::string_view cause) {
  fail(PXC_ERROR_AUTHENTICATION, "the age file that lists the recipients is damaged ({})", cause);
}

// Runs a step of reading the age file. Only a wrong key is not damage.
template <typename Action>
auto readingRecipients(Action action) {
  try {
    return action();
  } catch (const Error& error) {
    const pxc_status status = error.status();
    if (status == PXC_ERROR_WRONG_KEY) fail(status, "wrong key: {}", error.what());
    if (status == PXC_ERROR_AUTHENTICATION || status == PXC_ERROR_FORMAT || status == PXC_ERROR_LIMIT ||
        status == PXC_ERROR_TRUNCATED || status == PXC_ERROR_VERSION)
      failDamagedRecipients(error.what());
    throw;
  }
}

}  // namespace

bool isForRecipientsOnly(const Preamble& preamble) {
  return std::ranges::equal(preamble.keyName, viewOf(kRecipientsOnlyKeyName));
}

Bytes wrapBaseKey(Backend& backend, const Key& baseKey, const Preamble& preamble,
                  const std::vector<age::Recipient>& recipients) {
  const auto fileKey = age::EngineFileKey::generate(backend);
  age::PayloadNonce nonce{};
  fillRandom(nonce);
  Bytes file;
  append(file, viewOf(age::textOf(fileKey.headerFor(recipients))));
  append(file, nonce);

  Bytes chunk(kBaseKeySize);
  append(chunk, preamble.hash());
  const std::unique_ptr<Key> plaintext = publicBytesAsKey(backend, chunk);
  const std::unique_ptr<Key> payloadKey = fileKey.payloadKey(nonce);
  const std::unique_ptr<KeyAgreement> agreement = backend.createKeyAgreement();
  backend.copy(agreement->keyMemory(*plaintext), agreement->keyMemory(baseKey), kBaseKeySize);
  chunk.resize(age::sealedSize(kPlaintextSize));
  age::sealChunk(backend, *payloadKey, kOnlyChunkNonce, agreement->keyMemory(*plaintext), chunk);
  append(file, chunk);
  return file;
}

WrappedBaseKey::WrappedBaseKey(ByteView ageFile) {
  readingRecipients([&] { input_.emplace(age::sourceOf(ageFile)); });
  chunk_ = ageFile.subspan(input_->chunksOffset().value_or(ageFile.size()));
  if (chunk_.size() != age::sealedSize(kPlaintextSize))
    failDamagedRecipients("its payload has the wrong size");
}

std::unique_ptr<Key> WrappedBaseKey::unwrap(Backend& backend, std::span<const age::EngineIdentity> identities,
                                            const Preamble& preamble) const {
  const std::unique_ptr<Key> payloadKey = readingRecipients(
      [&] { return age::EngineFileKey::unwrap(backend, *input_, identities).payloadKey(input_->nonce()); });
  const std::unique_ptr<Key> plaintext = publicBytesAsKey(backend, Bytes(kPlaintextSize));
  std::unique_ptr<Key> baseKey = publicBytesAsKey(backend, Bytes(kBaseKeySize));
  const std::unique_ptr<KeyAgreement> agreement = backend.createKeyAgreement();
  const Memory opened = agreement->keyMemory(*plaintext);
  if (!age::openChunk(backend, *payloadKey, kOnlyChunkNonce, chunk_, opened))
    failDamagedRecipients("its payload's tag is wrong");

  backend.copy(agreement->keyMemory(*baseKey), opened, kBaseKeySize);
  Digest hash{};
  copyMemory(backend, Memory::host(hash.data()), opened + kBaseKeySize, hash.size());
  if (hash != preamble.hash())
    fail(PXC_ERROR_AUTHENTICATION,
         "the recipients are those of another sealed file, or the preamble is forged");
  return baseKey;
}

}  // namespace pxc::frames
