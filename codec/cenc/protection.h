// How ISO Common Encryption (ISO/IEC 23001-7) protects one sample.
#pragma once

#include "codec/cenc/sample_loader.h"

namespace pxc {

using KeyId = Block;

constexpr const char* nameOf(Scheme scheme) { return scheme == Scheme::Cenc ? "cenc" : "cbcs"; }

struct Protection {
  Scheme scheme;
  KeyId keyId;
  Block iv;
  Pattern pattern;
  // Each subsample's protected bytes, in order. No range is empty.
  std::vector<ByteRange> protectedRanges;

  uint64_t encryptedBytes() const;
  // Returns the runs to decrypt, for a sample that starts at `offset` in its buffer.
  std::vector<EncryptedRun> runs(const Key& key, uint32_t offset = 0) const;
};

}  // namespace pxc
