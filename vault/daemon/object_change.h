// A client's change to its certificates and other objects.
#pragma once

#include "vault/daemon/key_table.h"

namespace pxc::vault {

// The daemon's own user is held only to the store's limit.
constexpr size_t kMaxObjectBytesPerUser = kMiB;

// A session key that a written object names becomes a stored key. Returns the audit log's fields.
std::string applyObjectChange(ObjectChange change, uint32_t user, KeyTable::Keys& keys,
                              KeyTable::Objects& objects);

}  // namespace pxc::vault
