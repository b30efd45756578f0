// Queries and changes. The C API has only find and list.
#pragma once

#include "vault/client/client.h"
#include "vault/protocol/descriptions.h"
#include "vault/protocol/key.h"
#include "vault/protocol/object.h"

namespace pxc::vault {

enum class Grantee : uint8_t { User = 1, Group = 2 };

// A session key is not stored, and ends with the connection, unless an object that names it is written.
enum class Lifetime { Stored, Session };

// A change is on disk once its call returns. A name may have its owner in front, as in pxc_vault_find().
class Control {
 public:
  explicit Control(Client& client) : client_(client) {}

  KeyDescription find(std::string_view name);
  std::vector<KeyDescription> list();
  // Returns the caller's objects, those of the keys that it may use, and their owners' chains.
  std::vector<StoredObject> listObjects();
  DaemonStatus status();
  // Returns the metrics in Prometheus's text format.
  std::string metrics();

  // The daemon sets the binding's label.
  KeyDescription import(std::string_view name, pxc_vault_key_type type, const KeyBinding& binding,
                        ByteView material, ByteView publicKey, Lifetime lifetime = Lifetime::Stored);
  // The engine generates any key but RSA.
  KeyDescription generate(std::string_view name, pxc_vault_key_type type, uint32_t bits,
                          Lifetime lifetime = Lifetime::Stored);
  void remove(std::string_view name);
  // Does nothing unless the key is still a session key.
  void dropSessionKey(std::string_view name);
  void writeObjects(const ObjectChange& change);
  void grant(std::string_view name, Grantee grantee, uint32_t id);
  void revoke(std::string_view name, Grantee grantee, uint32_t id);

  // Returns false if the daemon goes on serving, because shielded processes depend on it and `force` is not
  // set.
  bool stop(bool force);
  Client& client() { return client_; }
  std::shared_ptr<Link> link() { return client_.link(client_.deadline()); }

 private:
  Client& client_;
};

}  // namespace pxc::vault
