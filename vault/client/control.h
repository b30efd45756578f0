// Questions and changes, of which the C API has only the first two.
#pragma once

#include "vault/client/client.h"
#include "vault/protocol/descriptions.h"
#include "vault/protocol/key.h"

namespace pxc::vault {

enum class Grantee : uint8_t { User = 1, Group = 2 };

// A change is on disk once its call returns. A name may have its owner in front, as in pxc_vault_find().
class Control {
 public:
  explicit Control(Client& client) : client_(client) {}

  KeyDescription find(std::string_view name);
  std::vector<KeyDescription> list();
  DaemonStatus status();
  // In Prometheus's text format.
  std::string metrics();

  // The binding's label is the daemon's to set.
  KeyDescription import(std::string_view name, pxc_vault_key_type type, const KeyBinding& binding,
                        ByteView material, ByteView publicKey);
  // AES or P-256.
  KeyDescription generate(std::string_view name, pxc_vault_key_type type, uint32_t bits);
  void remove(std::string_view name);
  void grant(std::string_view name, Grantee grantee, uint32_t id);
  void revoke(std::string_view name, Grantee grantee, uint32_t id);

  // False if it goes on serving, because shielded processes depend on it and it is not forced.
  bool stop(bool force);
  std::shared_ptr<Link> link() { return client_.link(client_.deadline()); }

 private:
  Client& client_;
};

}  // namespace pxc::vault
