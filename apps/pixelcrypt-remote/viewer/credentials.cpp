#include "apps/pixelcrypt-remote/viewer/credentials.h"

#include "age/key_lines.h"
#include "apps/common/key_input.h"
#include "apps/common/keys.h"
#include "base/key_file/contents.h"
#include "vault/client/identity.h"

namespace pxc::remote {

namespace {

[[noreturn]] void failWithoutServerKey() {
  fail(PXC_ERROR_ARGUMENT,
       "an identity needs --server-key, with the public key that the server prints when it starts");
}

KeyFile readSharedKey(const std::string& path) {
  if (vault::namesVaultKey(path)) failWithoutServerKey();
  const Secret contents = app::readKeysOrIdentities(path);
  try {
    return usingKeyFile([&] { return KeyFile::parse(contents.view()); });
  } catch (const Error&) {
    if (age::hasAgeKey(contents.view())) failWithoutServerKey();
    throw;
  }
}

}  // namespace

Credentials::Credentials(const ViewOptions& options) {
  if (!options.serverKey) {
    tls_.emplace(End::Viewer, TlsKeys{app::firstKey(readSharedKey(options.key)).secret});
    return;
  }
  tls_.emplace(End::Viewer, TlsKeys{.pinned = parseServerKey(*options.serverKey)});
  if (vault::namesVaultKey(options.key)) {
    holder_ = vault::findIdentity(options.key);
    recipients_ = {holder_->recipient()};
    return;
  }
  const Secret contents = app::readKeysOrIdentities(options.key);
  usingKeyFile([&] { takeIdentities(contents.view()); });
}

void Credentials::takeIdentities(ByteView contents) {
  for (const ByteView identity : identities_.emplace(contents).identities())
    recipients_.push_back(age::recipientOf(identity));
  if (recipients_.size() > kMaxLoginRecipients)
    fail(PXC_ERROR_WRONG_KEY, "it has more than {} identities", kMaxLoginRecipients);
}

std::optional<age::FileKey> Credentials::fileKeyOf(const age::Input& input) const {
  if (holder_) return age::FileKey::fromHolder(input, *holder_);
  for (const ByteView identity : identities_->identities()) {
    if (std::optional<age::FileKey> key = age::FileKey::fromIdentity(input, identity)) return key;
  }
  return std::nullopt;
}

}  // namespace pxc::remote
