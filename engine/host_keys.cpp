#include "engine/host_keys.h"

#include "base/host_crypto.h"

namespace pxc {
namespace {

struct HostKey : Key {
  HostKey(MutableBytes slot, std::vector<uint8_t*>& freeSlots) : secret(slot), pool(freeSlots) {}
  ~HostKey() override {
    wipe(secret);
    pool.push_back(secret.data());
  }
  MutableBytes secret;
  std::vector<uint8_t*>& pool;
};

}  // namespace

MutableBytes HostKeys::take(size_t size) {
  if (free_.empty()) {
    const MutableBytes page = pages_.emplace_back(4096).bytes();
    // The free list has capacity for every slot, so that releasing one cannot fail.
    free_.reserve(pages_.size() * page.size() / kMaxKeySize);
    for (size_t at = 0; at < page.size(); at += kMaxKeySize) free_.push_back(&page[at]);
  }
  uint8_t* slot = free_.back();
  free_.pop_back();
  return {slot, size};
}

std::unique_ptr<Key> HostKeys::import(KeyType type, ByteView secret) {
  auto key = std::make_unique<HostKey>(take(type.size), free_);
  copySecret(key->secret.data(), secret);
  return key;
}

std::unique_ptr<Key> HostKeys::derive(KeyType type, const Key& parent, ByteView salt, ByteView info) {
  auto key = std::make_unique<HostKey>(take(type.size), free_);
  hkdfSha256(secretOf(parent), salt, info, key->secret);
  return key;
}

ByteView secretOf(const Key& key) { return static_cast<const HostKey&>(key).secret; }

}  // namespace pxc
