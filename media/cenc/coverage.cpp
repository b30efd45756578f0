#include "media/cenc/coverage.h"

namespace pxc::media {

void Coverage::add(uint64_t size, std::optional<int64_t> sampleEnd, const Protection* protection) {
  ++samples;
  bytes += size;
  end = std::max(end, sampleEnd.value_or(end));
  if (protection == nullptr) {
    if (encryptedSamples == 0) clearLead = end;
    return;
  }
  ++encryptedSamples;
  encryptedBytes += protection->encryptedBytes();
  schemes.insert(protection->scheme);
  if (seen_.insert(protection->keyId).second) keyIds.push_back(protection->keyId);
}

}  // namespace pxc::media
