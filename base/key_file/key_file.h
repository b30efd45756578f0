// Key files, read without leaving a copy of a key anywhere but in locked memory. See docs/format.md.
#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "base/secret.h"

namespace pxc {

constexpr size_t kMaxKeyFileSize = 64 * kKiB;

struct NamedKey {
  Bytes id;  // empty if the key has no id
  ByteView secret;
};

// The file could not be opened or read. Its status is PXC_ERROR_WRONG_KEY.
struct UnreadableKeyFile : Error {
  using Error::Error;
};

class KeyFile {
 public:
  // Both throw PXC_ERROR_WRONG_KEY, with a line's number but never its contents.
  static KeyFile read(const std::string& path);
  static KeyFile parse(ByteView contents);

  // There is at least one key. The secrets live as long as this object.
  const std::vector<NamedKey>& keys() const { return keys_; }

 private:
  KeyFile(Secret secrets, std::vector<NamedKey> keys)
      : secrets_(std::move(secrets)), keys_(std::move(keys)) {}

  Secret secrets_;
  std::vector<NamedKey> keys_;
};

// Returns the text of a key file with one new random key and a random id.
Secret generateKeyFile(size_t keySize);

}  // namespace pxc
