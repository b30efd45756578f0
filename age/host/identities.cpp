#include "age/host/identities.h"

#include "age/host/aead.h"
#include "age/host/file_key.h"
#include "base/error.h"
#include "base/host_crypto.h"

namespace pxc::age {

NewIdentity generateIdentity() {
  Secret identity(kCurveKeySize);
  fillFromKernel(identity.bytes());
  const Recipient recipient = recipientOf(identity.view());
  return {identityFileText(identity.view(), recipient, std::time(nullptr)), recipient};
}

Secret decryptIdentityText(ByteView file, const std::function<Secret()>& askPassphrase) {
  static_assert(kMaxIdentityFileSize <= kChunkSize, "an identity file is one chunk");
  Input input(sourceOf(file));
  if (!input.stanzas().scrypt)
    fail(PXC_ERROR_WRONG_KEY, "it is an age file for a recipient, and not an identity under a passphrase");
  const std::optional<FileKey> key = FileKey::fromPassphrase(input, askPassphrase().view());
  if (!key) fail(PXC_ERROR_WRONG_KEY, "the passphrase is wrong");
  Bytes chunk(kSealedChunkSize);
  chunk.resize(input.read(chunk));
  Secret text(plaintextSize(chunk.size()).value_or(0));
  if (!Aead(key->payloadKey(input.nonce()).view()).open(chunkNonce(0, true), chunk, text.bytes()))
    fail(PXC_ERROR_AUTHENTICATION, "it has been changed or cut off");
  return text;
}

IdentityFile decryptIdentityFile(ByteView file, const std::function<Secret()>& askPassphrase) {
  return IdentityFile(decryptIdentityText(file, askPassphrase).view());
}

}  // namespace pxc::age
