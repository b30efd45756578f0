// Queries and changes. The C API has only find and list.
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
  // Returns the metrics in Prometheus's text format.
  std::string metrics();

  // The daemon sets the binding's label.
  KeyDescription import(std::string_view name, pxc_vault_key_type type, const KeyBinding& binding,
                        ByteView material, ByteView publicKey);
  // The engine generates only AES and P-256 keys.
  KeyDescription generate(std::string_view name, pxc_vault_key_type type, uint32_t bits);
  void remove(std::string_view name);
  void grant(std::string_view name, Grantee grantee, uint32_t id);
  void revoke(std::string_view name, Grantee grantee, uint32_t id);

  // Returns false if the daemon goes on serving, because shielded processes depend on it and `force` is not
  // set.
  bool stop(bool force);
  std::shared_ptr<Link> link() { return client_.link(client_.deadline()); }

 private:
  Client& client_;
};

}  // namespace pxc::vault
