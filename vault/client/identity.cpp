#include "vault/client/identity.h"

#include "vault/client/batch.h"
#include "vault/client/control.h"
#include "vault/client/reference.h"
#include "vault/protocol/key_types.h"
#include "vault/protocol/text.h"

namespace pxc::vault {
namespace {

class VaultIdentity final : public age::HeldIdentity {
 public:
  explicit VaultIdentity(std::string_view name) : key_(find(name)) {}

  age::Recipient recipient() const override { return recipientOf(key_); }

  std::optional<age::X25519Stanza> rewrap(std::span<const age::X25519Stanza> stanzas,
                                          const age::Recipient& next) const override {
    std::vector<Bytes> entries(stanzas.size());
    std::vector<pxc_vault_message> messages;
    for (const age::X25519Stanza& stanza : stanzas) {
      Bytes& entry = entries[messages.size()];
      for (const ByteView part : {ByteView(stanza.share), ByteView(stanza.body), ByteView(next)})
        append(entry, part);
      messages.push_back({key_.id, entry.data(), entry.size(), entry.data(), entry.size()});
    }
    std::string reason;
    try {
      runBatch(client_, {Operation::RewrapFileKey}, messages);
    } catch (const Error& error) {
      reason = error.what();
    }
    for (const pxc_vault_message& message : messages) {
      if (message.status == PXC_ERROR_AUTHENTICATION) continue;
      if (message.status == PXC_ERROR_WEAK_KEY) age::failLowOrderShare();
      if (message.status != PXC_OK) failInVault({message.status, reason});
      age::X25519Stanza stanza{};
      std::copy_n(message.output, stanza.share.size(), stanza.share.begin());
      std::copy_n(message.output + stanza.share.size(), stanza.body.size(), stanza.body.begin());
      return stanza;
    }
    return std::nullopt;
  }

 private:
  // To a program that reads files, a key that the vault lacks is like any other wrong key.
  [[noreturn]] static void failInVault(const Error& error) {
    fail(error.status() == PXC_ERROR_NO_SUCH_KEY ? PXC_ERROR_WRONG_KEY : error.status(),
         "cannot use the identity in the vault: {}", error.what());
  }

  KeyDescription find(std::string_view name) const {
    try {
      KeyDescription key = Control(client_).find(name);
      if (key.type != PXC_VAULT_X25519 || key.publicKey.size() < age::kCurveKeySize)
        fail(PXC_ERROR_WRONG_KEY, "'{}' has the type {}, and an age identity has x25519", key.name,
             keyType(key.type).name);
      return key;
    } catch (const Error& error) {
      failInVault(error);
    }
  }

  mutable Client client_{{sizeof(pxc_vault_options)}};
  KeyDescription key_;
};

}  // namespace

bool namesVaultKey(std::string_view path) { return path.starts_with(std::string(kUriScheme) + ':'); }

std::shared_ptr<const age::HeldIdentity> findIdentity(std::string_view path) {
  return std::make_shared<VaultIdentity>(path.substr(path.find(':') + 1));
}

age::Recipient recipientOf(const KeyDescription& key) {
  age::Recipient recipient{};
  std::ranges::copy(ByteView(key.publicKey).last(recipient.size()), recipient.begin());
  return recipient;
}

}  // namespace pxc::vault
