// Finds the key for a key id among those of a key file. It holds no secret.
#pragma once

#include <map>

#include "base/key_file/key_file.h"
#include "codec/cenc/protection.h"

namespace pxc::media {

constexpr size_t kCencKeySize = 16;

// An id matches in either byte order. Failing that, a key with no id serves, and an id of zeros matches the
// only key.
class KeyIndex {
 public:
  explicit KeyIndex(const KeyFile& file);

  bool has(const KeyId& id) const { return find(id) != nullptr; }
  // Returns the key's place in the file. Throws PXC_ERROR_WRONG_KEY or PXC_ERROR_KEY_SIZE, naming the id.
  size_t indexOf(const KeyId& id) const;
  // As indexOf, but it names every id that is missing.
  void require(std::span<const KeyId> ids) const;

 private:
  struct Entry {
    size_t index;
    size_t size;
  };

  const Entry* find(const KeyId& id) const;

  std::map<std::string, Entry> entries_;  // by id in hex
};

}  // namespace pxc::media
