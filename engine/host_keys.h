// Keys in locked host memory, for the backends that compute their key schedules there.
#pragma once

#include "base/secret.h"
#include "engine/backend.h"

namespace pxc {

// Locks a page of keys at a time, since a batch may have more keys than a process may lock pages.
class HostKeys : public NonCopyable {
 public:
  std::unique_ptr<Key> import(KeyType type, ByteView secret);
  std::unique_ptr<Key> derive(KeyType type, const Key& parent, ByteView salt, ByteView info);

 private:
  std::vector<Secret> pages_;
  std::vector<uint8_t*> free_;

  MutableBytes take(size_t size);
};

// The key must come from a HostKeys.
ByteView secretOf(const Key& key);

}  // namespace pxc
