// Key files, read without leaving a copy of a key anywhere but in locked memory. See docs/format.md.
#pragma once

#include <string>
#include <vector>

#include "base/secret.h"

namespace pxc {

constexpr size_t kMaxKeyFileSize = 64 * kKiB;

struct NamedKey {
  Bytes id;  // empty for a lone key
  ByteView secret;
};

class KeyFile {
 public:
  // Each throws PXC_ERROR_WRONG_KEY, naming the line but never showing it.
  static KeyFile read(const std::string& path);
  static KeyFile parse(ByteView contents);

  // Never empty. The secrets last as long as this object.
  const std::vector<NamedKey>& keys() const { return keys_; }

 private:
  KeyFile(Secret secrets, std::vector<NamedKey> keys)
      : secrets_(std::move(secrets)), keys_(std::move(keys)) {}

  Secret secrets_;
  std::vector<NamedKey> keys_;
};

// The text of a file with one new random key under a random id.
Secret generateKeyFile(size_t keySize);

}  // namespace pxc
