// What each variant's pixels hold as AES-128-CTR goes through its rounds. It reads the key's area back, so it
// is for keys that are not secret.
#pragma once

#include "codec/picture.h"
#include "gl/pixel_backend.h"

namespace pxc::gl {

struct AreaPicture {
  std::string name;
  Size size;
  Bytes rgb;
};

// DATA, KEY and then the tables.
using Snapshot = std::vector<AreaPicture>;

// The counters, the state once the first key is added, and the state after each of the ten rounds.
std::vector<Snapshot> watchRounds(Backend& backend, ByteView key, const Block& counter, int rows);

}  // namespace pxc::gl
