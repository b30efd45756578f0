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
  std::vector<ByteRange> ranges;  // in order, and none empty

  uint64_t encryptedBytes() const;
  // For a sample that starts at that offset.
  std::vector<EncryptedRun> runs(const Key& key, uint32_t offset = 0) const;
};

}  // namespace pxc
