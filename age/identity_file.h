// Identity files: X25519 private keys, written as AGE-SECRET-KEY-1..., which stay in locked memory.
#pragma once

#include <ctime>

#include "age/recipient.h"
#include "base/secret.h"

namespace pxc::age {

constexpr size_t kMaxIdentityFileSize = 64 * kKiB;

class IdentityFile {
 public:
  // The file is UTF-8 or UTF-16. This throws PXC_ERROR_WRONG_KEY, with a line's number but never its
  // contents.
  explicit IdentityFile(ByteView contents);

  // There is at least one. They live as long as this object.
  const std::vector<ByteView>& identities() const { return identities_; }

 private:
  Secret secrets_;
  std::vector<ByteView> identities_;
};

// If the identity file is itself an age file, this returns it, with any armour made ASCII.
std::optional<Bytes> encryptedIdentityFile(ByteView contents);

// Returns the text that age-keygen would write.
Secret identityFileText(ByteView identity, const Recipient& recipient, std::time_t created);

}  // namespace pxc::age
