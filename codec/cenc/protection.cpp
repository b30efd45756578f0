#include "codec/cenc/protection.h"

namespace pxc {

uint64_t Protection::encryptedBytes() const {
  uint64_t total = 0;
  for (const ByteRange& range : protectedRanges)
    total += scheme == Scheme::Cenc ? range.size : kAesBlockSize * pattern.encryptedBlocksIn(range.size);
  return total;
}

// In `cenc` the keystream continues from one subsample to the next. In `cbcs` each restarts from the IV.
std::vector<EncryptedRun> Protection::runs(const Key& key, uint32_t offset) const {
  std::vector<EncryptedRun> all;
  uint32_t position = 0;
  for (const auto& [start, size] : protectedRanges) {
    all.push_back({{offset + start, size}, &key, scheme, iv, position, pattern});
    position += size;
  }
  return all;
}

}  // namespace pxc
