// How much of each track Common Encryption really covers. Measuring it needs no key, and reads no sample.
#pragma once

#include <set>

#include "media/cenc_reader.h"

namespace pxc::media {

struct Coverage {
  std::set<Scheme> schemes;
  std::vector<KeyId> keyIds;  // in the order of their first use
  uint64_t samples = 0;
  uint64_t encryptedSamples = 0;
  uint64_t bytes = 0;
  uint64_t encryptedBytes = 0;
  // In microseconds: how long the track lasts, and how much of its start is left unencrypted.
  int64_t end = 0;
  int64_t clearLead = 0;
};

// Advances the reader to its end.
std::vector<Coverage> coverageOf(CencReader& reader);

}  // namespace pxc::media
