// Several players in one process, through the public API, each on a thread of its own.
#pragma once

#include "tests/oracles/cenc_mp4.h"

namespace pxc::bench {

// Throws unless every player shows these RGB pictures, again and again to the file's end.
void checkPlayers(const reference::CencMp4& video, size_t count, std::span<const Bytes> wanted);
// Returns the pictures a second in all, from when every player has shown its first until the last has ended.
double playersRate(const reference::CencMp4& video, size_t count, uint64_t picturesEach);

}  // namespace pxc::bench
