// How much of a track Common Encryption really covers. Measuring it needs no key.
#pragma once

#include <set>

#include "codec/cenc/protection.h"

namespace pxc::media {

struct Coverage {
  // `protection` is null for a clear sample, and `sampleEnd` is empty for one that is hidden.
  void add(uint64_t size, std::optional<int64_t> sampleEnd, const Protection* protection);

  std::set<Scheme> schemes;
  std::vector<KeyId> keyIds;  // in the order of their first use
  uint64_t samples = 0;
  uint64_t encryptedSamples = 0;
  uint64_t bytes = 0;
  uint64_t encryptedBytes = 0;
  // In microseconds: where the track ends, and where the unencrypted part at its start does.
  int64_t end = 0;
  int64_t clearLead = 0;

 private:
  std::set<KeyId> seen_;
};

}  // namespace pxc::media
