// The daemon's answers to queries.
#pragma once

#include <pixelcrypt/vault.h>

#include <string>

#include "base/bytes.h"

namespace pxc::vault {

struct KeyDescription {
  pxc_vault_key id;
  std::string name;
  pxc_vault_key_type type;
  uint32_t bits;
  uint32_t uses;
  uint32_t owner;
  uint64_t created;  // in seconds since 1970
  Bytes publicKey;
  // Only the key's owner is sent the grants.
  std::vector<uint32_t> users;
  std::vector<uint32_t> groups;
  bool isLocal;  // the engine has generated it, so it was never on the host
};

struct DaemonStatus {
  std::string engine;
  std::string device;
  uint64_t started;  // in seconds since 1970
  uint32_t keys;
  uint32_t connections;
  uint32_t shielded;  // the number of shielded processes
};

void appendDescription(Bytes& to, const KeyDescription& key);
Bytes encode(const DaemonStatus& status);
// The two decoders skip the fields and key types that a later release adds. They throw PXC_ERROR_FORMAT.
struct KeyPage {
  std::vector<KeyDescription> keys;
  std::string lastName;  // empty if the page has no key
};
KeyPage decodeKeyPage(ByteView bytes);
DaemonStatus decodeStatus(ByteView bytes);

}  // namespace pxc::vault
