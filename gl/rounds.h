// Captures each variant's pixels as AES-128-CTR goes through its rounds. It reads the key's area back, so it
// is only for keys that are not secret.
#pragma once

#include "codec/picture.h"
#include "gl/pixel_backend.h"

namespace pxc::gl {

struct AreaPicture {
  std::string name;
  Size size;
  Bytes rgb;
};

// A snapshot has DATA, KEY and then the tables.
using Snapshot = std::vector<AreaPicture>;

// Returns the counters, the state once the first key is added, and the state after each of the ten rounds.
std::vector<Snapshot> captureRounds(Backend& backend, ByteView key, const Block& counter, int rows);

}  // namespace pxc::gl
