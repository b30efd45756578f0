// How ISO Common Encryption (ISO/IEC 23001-7) protects one sample.
#pragma once

#include "codec/cenc/sample_loader.h"

namespace pxc {

using KeyId = Block;

const char* nameOf(Scheme scheme);
std::optional<Scheme> schemeNamed(std::string_view name);

struct Protection {
  Scheme scheme;
  KeyId keyId;
  Block iv;
  Pattern pattern;
  // Each subsample's protected bytes, in order. No range is empty.
  std::vector<ByteRange> protectedRanges;

  // A header may give a pattern to a scheme that ignores it.
  Pattern appliedPattern() const { return hasPattern(scheme) ? pattern : Pattern{}; }
  uint64_t encryptedBytes() const;
  // Returns the runs to decrypt, for a sample that starts at `offset` in its buffer.
  std::vector<EncryptedRun> runs(const Key& key, ByteView ciphertext, uint32_t offset = 0) const;
};

}  // namespace pxc
