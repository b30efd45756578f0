// How ISO Common Encryption (ISO/IEC 23001-7) protects one sample.
#pragma once

#include "codec/h264/decoding.h"

namespace pxc::media {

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

// Throws unless the units' lengths and first bytes are in the clear, as the standard has them.
std::vector<h264::ProtectedUnit> protectedUnitsIn(ByteView sample, uint32_t lengthSize,
                                                  std::span<const EncryptedRun> runs);

}  // namespace pxc::media
